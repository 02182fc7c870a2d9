"""A small task in words and in PDDL, and ways to put mistakes into it."""

DESCRIPTION = """\
A robot shelves books. It starts in the lobby, and can go from any room to any other.
The atlas lies in the lobby and belongs in the map room. The Odyssey lies in the map room and
belongs in the poetry room. The robot's trolley holds one book. Both books must be shelved."""

DOMAIN = """\
(define (domain library)
  (:types book room)
  (:predicates (robot-in ?r - room) (lies-in ?b - book ?r - room) (carried ?b - book) (empty)
               (belongs-in ?b - book ?r - room) (shelved ?b - book))
  ; say (go ?from ?to): The robot goes from ?from to ?to.
  (:action go :parameters (?from ?to - room)
    :precondition (robot-in ?from)
    :effect (and (not (robot-in ?from)) (robot-in ?to)))
  ; say (collect ?b ?r): It puts ?b on the trolley.
  (:action collect :parameters (?b - book ?r - room)
    :precondition (and (robot-in ?r) (lies-in ?b ?r) (empty))
    :effect (and (not (lies-in ?b ?r)) (not (empty)) (carried ?b)))
  ; say (shelve ?b ?r): ?b goes on its shelf in ?r.
  (:action shelve :parameters (?b - book ?r - room)
    :precondition (and (robot-in ?r) (carried ?b) (belongs-in ?b ?r))
    :effect (and (not (carried ?b)) (empty) (shelved ?b))))
"""

PROBLEM = """\
(define (problem monday) (:domain library)
  ; name atlas: the atlas
  ; name odyssey: the Odyssey
  ; name lobby: the lobby
  ; name maps: the map room
  ; name poetry: the poetry room
  (:objects atlas odyssey - book lobby maps poetry - room)
  (:init (robot-in lobby) (empty) (lies-in atlas lobby) (belongs-in atlas maps)
         (lies-in odyssey maps) (belongs-in odyssey poetry))
  (:goal (and (shelved atlas) (shelved odyssey))))
"""


def changed(*changes):
    """The domain and the problem, with each (old, new) replaced."""
    texts = [DOMAIN, PROBLEM]
    for old, new in changes:
        assert any(old in text for text in texts), old
        texts = [text.replace(old, new) for text in texts]
    return texts
