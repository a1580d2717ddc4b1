// The layout: the mark; for each field its name, its type and its items; a checksum of all that.
// Names and items come after their number.
#include "dimmix/chain/bytes.hpp"

namespace dimmix {
namespace {

constexpr std::string_view kMark = "dimmix chain 1\n";
using Word = std::uint64_t;

// FNV-1a.
Word checksum(std::string_view bytes) {
  Word hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

void check(bool is_sound) { require(is_sound, "the stored chain is damaged or cut short"); }

void put_word(std::string& bytes, Word word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

template <class Items>
void put_items(std::string& bytes, const Items& items) {
  put_word(bytes, items.size());
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
}

Word take_word(std::string_view& bytes) {
  Word word = 0;
  check(bytes.size() >= sizeof word);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&word), sizeof word));
  return word;
}

template <class Items>
Items take_items(std::string_view& bytes) {
  constexpr std::size_t kItemSize = sizeof(typename Items::value_type);
  const Word count = take_word(bytes);
  check(count <= bytes.size() / kItemSize);
  Items items(count, 0);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), count * kItemSize));
  return items;
}

template <std::size_t Type = 0>
Field take_field(std::string_view& bytes, Word type) {
  if constexpr (Type + 1 < std::variant_size_v<Field>) {
    if (type != Type) return take_field<Type + 1>(bytes, type);
  }
  check(type == Type);
  return take_items<std::variant_alternative_t<Type, Field>>(bytes);
}

}  // namespace

std::string to_bytes(const Fields& fields) {
  std::string bytes(kMark);
  for (const auto& [name, field] : fields) {
    put_items(bytes, name);
    put_word(bytes, field.index());
    std::visit([&](const auto& items) { put_items(bytes, items); }, field);
  }
  put_word(bytes, checksum(bytes));
  return bytes;
}

Fields from_bytes(std::string_view bytes) {
  require(bytes.starts_with(kMark), "these bytes are not a chain that this version saved");
  check(bytes.size() >= kMark.size() + sizeof(Word));
  std::string_view last = bytes.substr(bytes.size() - sizeof(Word));
  bytes.remove_suffix(sizeof(Word));
  check(take_word(last) == checksum(bytes));
  bytes.remove_prefix(kMark.size());
  Fields fields;
  while (!bytes.empty()) {
    const auto name = take_items<std::string>(bytes);
    const Word type = take_word(bytes);
    fields[name] = take_field(bytes, type);
  }
  return fields;
}

}  // namespace dimmix
