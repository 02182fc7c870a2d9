#include "policy/onnx_file.h"

#include <cstring>

namespace sofai {
namespace {

// The numbers of the fields in onnx.proto.
enum ModelField { kGraph = 7, kOperatorSetField = 8, kMetadata = 14 };
enum PairField { kKey = 1, kValue = 2 };  // of an operator set, and of an entry of the metadata
enum GraphField { kNode = 1, kInitializer = 5, kGraphInput = 11, kGraphOutput = 12 };
enum NodeField { kInput = 1, kOutput = 2, kKind = 4, kAttribute = 5, kDomain = 7 };
enum AttributeField { kName = 1, kNumber = 2, kInteger = 3, kText = 4 };  // kName: of a value too
enum TensorField { kDimension = 1, kType = 2, kTensorName = 8, kRawData = 9 };

// Walks the fields of one message.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  // Moves to the next field. False at the end.
  bool next() {
    enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };
    if (rest_.empty()) return false;
    const std::uint64_t tag = take_varint();
    number = tag >> 3;
    integer = 0;
    bytes = {};
    switch (tag & 7) {
      case kVarint:
        integer = take_varint();
        return true;
      case kFixed64:
        bytes = take(8);
        return true;
      case kDelimited:
        bytes = take(take_varint());
        return true;
      case kFixed32:
        bytes = take(4);
        return true;
      default:
        throw DamagedFile();
    }
  }

  std::uint64_t number = 0;
  std::uint64_t integer = 0;
  std::string_view bytes;

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw DamagedFile();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Seven bits a byte, the lowest first. The eighth says that more follow.
  std::uint64_t take_varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = take(1)[0];
      value |= std::uint64_t{byte & 0x7Fu} << shift;
      if (byte < 0x80) return value;
    }
    throw DamagedFile();
  }

  std::string_view rest_;
};

// The last field of a message that has this number, or an empty one.
Fields field_of(std::string_view message, std::uint64_t number) {
  Fields found({});
  for (Fields field(message); field.next();) {
    if (field.number == number) found = field;
  }
  return found;
}

OnnxFile::Attribute read_attribute(std::string_view message) {
  OnnxFile::Attribute attribute;
  for (Fields field(message); field.next();) {
    if (field.number == kName) attribute.name = field.bytes;
    if (field.number == kText) attribute.text = field.bytes;
    if (field.number == kInteger) attribute.integer = field.integer;
    if (field.number == kNumber && field.bytes.size() == sizeof(float)) {
      std::memcpy(&attribute.number, field.bytes.data(), sizeof(float));
    }
  }
  return attribute;
}

OnnxFile::Node read_node(std::string_view message) {
  OnnxFile::Node node;
  for (Fields field(message); field.next();) {
    if (field.number == kInput) node.inputs.push_back(field.bytes);
    if (field.number == kOutput) node.outputs.push_back(field.bytes);
    if (field.number == kKind) node.kind = field.bytes;
    if (field.number == kDomain) node.domain = field.bytes;
    if (field.number == kAttribute) node.attributes.push_back(read_attribute(field.bytes));
  }
  return node;
}

void read_weight(std::string_view message, OnnxFile& file) {
  OnnxFile::Tensor tensor;
  std::string_view name;
  for (Fields field(message); field.next();) {
    if (field.number == kDimension) tensor.shape.push_back(field.integer);
    if (field.number == kType) tensor.type = field.integer;
    if (field.number == kTensorName) name = field.bytes;
    if (field.number == kRawData) tensor.bytes = field.bytes;
  }
  file.weights[name] = std::move(tensor);
}

void read_graph(std::string_view message, OnnxFile& file) {
  for (Fields field(message); field.next();) {
    if (field.number == kNode) file.nodes.push_back(read_node(field.bytes));
    if (field.number == kInitializer) read_weight(field.bytes, file);
    if (field.number == kGraphInput) file.inputs.push_back(field_of(field.bytes, kName).bytes);
    if (field.number == kGraphOutput) file.outputs.push_back(field_of(field.bytes, kName).bytes);
  }
}

}  // namespace

OnnxFile::OnnxFile(std::string_view content) {
  for (Fields field(content); field.next();) {
    if (field.number == kGraph) read_graph(field.bytes, *this);
    if (field.number == kOperatorSetField) {
      operator_sets[field_of(field.bytes, kKey).bytes] = field_of(field.bytes, kValue).integer;
    }
    if (field.number == kMetadata) {
      metadata[field_of(field.bytes, kKey).bytes] = field_of(field.bytes, kValue).bytes;
    }
  }
}

}  // namespace sofai
