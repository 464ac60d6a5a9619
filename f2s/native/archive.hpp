// Native objects as bytes, to send to workers that run the same build. Never a file format: nothing is
// checked.
//
// A class lists its members once, for both directions:
//
//   template <class Archive>
//   void fields(Archive& archive) { archive(words, counts); }
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace f2s {

template <bool kReading>
class Archive {
 public:
  static constexpr bool is_reading = kReading;

  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

  // What has been written, or what is still to be read.
  std::conditional_t<kReading, std::string_view, std::string> bytes;

 private:
  void copy(void* memory, size_t size) {
    if constexpr (kReading)
      bytes.remove_prefix(bytes.copy(static_cast<char*>(memory), size));
    else
      bytes.append(static_cast<const char*>(memory), size);
  }

  template <class Sequence>
  void resize(Sequence& sequence) {
    size_t size = sequence.size();
    visit(size);
    sequence.resize(size);
  }

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>)
      copy(&value, sizeof value);
    else
      value.fields(*this);
  }
  void visit(std::string& text) { resize(text), copy(text.data(), text.size()); }
  template <class T>
  void visit(std::vector<T>& items) {
    resize(items);
    if constexpr (std::is_trivially_copyable_v<T>)
      copy(items.data(), items.size() * sizeof(T));
    else
      for (T& item : items) visit(item);
  }
  template <class T>
  void visit(std::deque<T>& items) {
    resize(items);
    for (T& item : items) visit(item);
  }
  template <class T, size_t N>
  void visit(std::array<T, N>& items) {
    for (T& item : items) visit(item);
  }
};

}  // namespace f2s
