#include "lm/column.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "f2s/native/error.hpp"
#include "f2s/native/pages.hpp"

namespace f2s {
namespace {

thread_local ColumnBudget* current = nullptr;

// A column has this many bytes before it. The first says whether it is on disk.
constexpr size_t kHeader = 64;

// The zeros are really written, so that a full disk is an error here and not a crash later.
char* map_file(const std::string& folder, size_t bytes) {
  static const std::vector<char> zeros(1 << 20);
  std::string path = folder + "/XXXXXX";
  const int file = mkstemp(path.data());
  bool sound = file >= 0 && unlink(path.c_str()) == 0;
  for (size_t done = 0; sound && done < bytes;) {
    const ssize_t written = write(file, zeros.data(), std::min(zeros.size(), bytes - done));
    sound = written > 0, done += written;
  }
  void* const map = sound ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  const int reason = errno;
  close(file);
  if (map == MAP_FAILED) throw_errno(reason);
  return static_cast<char*>(map);
}

}  // namespace

ColumnBudget::ColumnBudget(int64_t bytes, std::string folder) : room_(bytes), folder_(std::move(folder)) {
  current = this;
}

ColumnBudget::~ColumnBudget() { current = nullptr; }

void* ColumnBudget::allocate(size_t bytes) {
  const bool on_disk = current && int64_t(bytes) > current->room_;
  char* const header = on_disk ? map_file(current->folder_, kHeader + bytes) : new char[kHeader + bytes];
  if (!on_disk) prefer_huge_pages(header, bytes);
  if (current && !on_disk) current->room_ -= bytes;
  *header = on_disk;
  return header + kHeader;
}

void ColumnBudget::deallocate(void* memory, size_t bytes) {
  char* const header = static_cast<char*>(memory) - kHeader;
  if (*header) {
    munmap(header, kHeader + bytes);
  } else {
    delete[] header;
    if (current) current->room_ += bytes;
  }
}

}  // namespace f2s
