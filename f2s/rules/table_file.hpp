// The layout of a rule table's file. All is little-endian.
//
// It has a 16-byte magic string, an 8-byte version, and then parts in the order of RuleTable's constructor.
// An array is its size in bytes, as 8 bytes, and its items, padded to a multiple of 8. A vocabulary is an
// array of lines, and then its checksum. A Packed is its size, and arrays of its blocks and its words.
//
// In version 2, a branch has the number of the arc that makes it, and a float is a place in an array of them.
#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <numeric>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"
#include "f2s/rules/table.hpp"

namespace f2s {

constexpr std::string_view kTableMagic = "f2s rule table\n";
constexpr uint64_t kTableVersion = 2;

// The labels' arcs come first.
inline size_t arc_group(Fragment parent, size_t labels) {
  return parent.index() + (parent.kind() == Fragment::kBranch ? labels : 0);
}

// Children have codes without gaps, in the order of their bits. This gives each kind's first.
inline std::array<uint32_t, 4> first_codes(uint32_t branches, uint32_t labels) {
  return {0, branches, branches, branches + labels};
}

// Added to a target symbol, it makes the variables the least.
constexpr uint32_t kSymbolShift = kMaxVariables;

inline uint64_t checksum(Span<char> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t(0),
                         [](uint64_t sum, unsigned char byte) { return (sum + byte) * 0x100000001b3; });
}

class TableWriter {
 public:
  explicit TableWriter(const std::string& path) : file_(path, std::ios::binary) {
    file_.write(kTableMagic.data(), 16);
    put(kTableVersion);
  }

  void put(uint64_t number) { file_.write(reinterpret_cast<const char*>(&number), sizeof number); }
  template <class T>
  void put(const std::vector<T>& items) {
    const uint64_t bytes = items.size() * sizeof(T);
    put(bytes);
    file_.write(reinterpret_cast<const char*>(items.data()), bytes).write("\0\0\0\0\0\0\0", -bytes % 8);
    check_interrupt();
  }
  void put(const Vocabulary& words) {
    std::vector<char> lines;
    for (uint32_t id = 0; id < words.size(); ++id) {
      lines.insert(lines.end(), words[id].begin(), words[id].end());
      lines.push_back('\n');
    }
    put(lines), put(checksum(lines));
  }
  void put(Packed::Builder numbers) {
    numbers.finish();
    put(numbers.size), put(numbers.blocks), put(numbers.words);
  }
  void close() {
    file_.close();
    if (!file_) throw_errno(errno);
  }

 private:
  std::ofstream file_;
};

class TableReader {
 public:
  TableReader(const RuleTable& table, const std::string& path, Span<char> bytes)
      : table_(table), path_(path), bytes_(bytes) {
    table.require(std::string_view(take(16), kTableMagic.size()) == kTableMagic);
  }

  uint64_t number() { return *reinterpret_cast<const uint64_t*>(take(8)); }
  template <class T>
  Span<T> array() {
    const uint64_t bytes = number();
    return {reinterpret_cast<const T*>(take(bytes)), bytes / sizeof(T)};
  }
  void read(Vocabulary& words) {
    const Span<char> lines = array<char>();
    table_.require(number() == checksum(lines));
    for (const char *begin = lines.begin(), *end; begin != lines.end(); begin = end + 1) {
      end = std::find(begin, lines.end(), '\n');
      table_.require(end != lines.end());
      words.add({begin, size_t(end - begin)});
    }
  }
  void read(Packed& numbers) {
    numbers = {number(), array<Packed::Block>(), array<uint64_t>()};  // Braces keep the order.
    table_.require(numbers.is_sound);
  }
  void close() { take(0), table_.require(at_ == bytes_.size()); }

 private:
  const char* take(uint64_t bytes) {
    if (at_ > bytes_.size() || bytes > bytes_.size() - at_)
      throw UserError(path_ + " is truncated: copy it again, or train again");
    return bytes_.begin() + std::exchange(at_, at_ + (bytes + 7) / 8 * 8);
  }

  const RuleTable& table_;
  const std::string& path_;
  const Span<char> bytes_;
  size_t at_ = 0;
};

}  // namespace f2s
