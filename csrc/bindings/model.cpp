// Model files, and the two ways to run them.
#include "policy/model.h"

#include "bindings/tensors.h"

namespace sofai {
namespace {

using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

// The Python class `_native.OnnxFile`.
struct OpenFile {
  explicit OpenFile(py::bytes bytes) : content(std::move(bytes)), file(std::string_view(content)) {}

  py::dict metadata() const {
    py::dict entries;
    for (const auto& [key, value] : file.metadata) entries[py::bytes(key)] = py::bytes(value);
    return entries;
  }

  py::bytes content;
  OnnxFile file;
};

// Calls a Python function for each pass. It can be called, copied and destroyed without the GIL.
class PythonRuntime {
 public:
  explicit PythonRuntime(py::function run) : run_(new py::function(std::move(run)), &destroy) {}

  void operator()(const Encoding& encoding, const Encoder::Sizes& sizes,
                  std::vector<Score>& scores) const {
    using Logits = py::array_t<float, py::array::c_style | py::array::forcecast>;
    py::gil_scoped_acquire gil;
    const Logits logits((*run_)(Tensors(encoding.levels.size()).of(encoding, sizes)));
    scores.resize(encoding.traits.size() / sizes.traits);
    if (static_cast<std::size_t>(logits.size()) != 2 * scores.size()) {
      throw std::runtime_error("the model did not give two scores a move");
    }
    for (std::size_t kind = 0; kind < scores.size(); ++kind) {
      scores[kind] = {logits.data()[2 * kind], logits.data()[2 * kind + 1]};
    }
  }

 private:
  static void destroy(py::function* run) {
    py::gil_scoped_acquire gil;
    delete run;
  }

  std::shared_ptr<py::function> run_;
};

Layout layout_of(const Pairs& pairs, std::uint32_t layers, std::uint32_t counts, bool takes_advice,
                 bool looks_ahead, bool sees_chains) {
  std::vector<Channel> channels;
  for (const auto& [predicate, role] : pairs) channels.push_back({predicate, role});
  return Layout(std::move(channels), layers, counts, takes_advice, looks_ahead, sees_chains);
}

Pairs channel_pairs(const SharedTask& shared, const Shape& shape) {
  Pairs pairs;
  for (const Channel channel : channels_of(shared.task, shape)) {
    pairs.emplace_back(channel.predicate, channel.role);
  }
  return pairs;
}

std::shared_ptr<Model> on_kernel(const OpenFile& open, const Layout& layout,
                                 DecoderSettings decoder_settings, std::string_view kernel) {
  std::optional<Network> network = read_network(open.file);
  if (!network) return nullptr;
  return std::make_shared<Model>(layout, decoder_settings, std::move(*network),
                                 kernel_named(kernel));
}

std::shared_ptr<Model> on_runtime(py::function run, const Layout& layout,
                                  DecoderSettings decoder_settings) {
  return std::make_shared<Model>(layout, decoder_settings, PythonRuntime(std::move(run)));
}

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const Kernel* kernel : available_kernels()) names.emplace_back(kernel->name);
  return names;
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<Shape>(module, "Shape")
      .def(py::init([](const SharedTask& shared, double seconds) {
        Deadline deadline = interruptible(seconds);
        return Shape(shared.task, deadline);
      }))
      .def_readonly("fingerprint", &Shape::fingerprint);
  py::class_<Layout>(module, "Layout").def(py::init(&layout_of));
  py::class_<DecoderSettings>(module, "DecoderSettings")
      .def(py::init([](bool has_dead_ends, int advice) {
        if (advice < 0 || advice > 2) throw py::value_error("the demand for advice is 0, 1 or 2");
        return DecoderSettings::of_card(has_dead_ends, advice);
      }));
  module.def("channels", &channel_pairs);

  module.def("kernels", &kernel_names);
  module.def("saturate_kernel", [](std::string_view name, std::size_t rounds) {
    return kernel_named(name).saturate(rounds);
  });
  py::class_<OpenFile>(module, "OnnxFile")
      .def(py::init<py::bytes>())
      .def("metadata", &OpenFile::metadata)
      .def("input_count", [](const OpenFile& open) { return open.file.inputs.size(); });
  py::class_<Model, std::shared_ptr<Model>>(module, "Model")
      .def_static("on_kernel", &on_kernel)
      .def_static("on_runtime", &on_runtime);
}

}  // namespace sofai
