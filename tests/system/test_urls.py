import pytest

from sofai._system import urls


@pytest.mark.parametrize(
    "url",
    [
        "https://host:8/v1",
        "https://ann:word@host:8/v1",
        "https://token@host:8/v1",
        "https://ann:w@rd@host:8/v1?key=word&x=1",
        "https://host:8/v1#word",
    ],
)
def test_only_the_scheme_host_port_and_path_are_public(url):
    assert urls.public_url(url) == "https://host:8/v1"
    text = f'at "{url}" and {url} or ann@host?'
    expected = 'at "https://host:8/v1" and https://host:8/v1 or ann@host?'
    assert urls.without_url_secrets(text) == expected


def test_an_at_sign_in_the_path_is_no_user():
    assert urls.public_url("https://host/run/@cf/v1") == "https://host/run/@cf/v1"


def test_the_values_of_a_query_are_secrets():
    assert set(urls.secrets_in("https://host/v1?key=a%2Fb")) == {"a%2Fb", "a/b"}
