// The file is a 16-byte magic string, an 8-byte version, and then arrays in the order of TableBuilder::write.
// Each array is its size in bytes, as 8 bytes, and its items, padded to a multiple of 8. All is
// little-endian. A vocabulary is an array of lines, and then its checksum.
#include "f2s/rules/table.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>
#include <utility>

#include "f2s/native/error.hpp"
#include "f2s/native/parallel.hpp"

namespace f2s {
namespace {

constexpr uint64_t kVersion = 1;

uint64_t checksum(Span<char> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t(0),
                         [](uint64_t sum, unsigned char byte) { return (sum + byte) * 0x100000001b3; });
}

class ArrayWriter {
 public:
  explicit ArrayWriter(const std::string& path) : file_(path, std::ios::binary) {
    file_.write(RuleTable::kMagic.data(), 16);
    put(kVersion);
  }

  // Writes the `count` items that `fill` passes to put().
  template <class T, class Fill>
  void array(size_t count, Fill fill) {
    const uint64_t bytes = count * sizeof(T);
    put(bytes);
    fill();
    file_.write("\0\0\0\0\0\0\0", -bytes % 8);
    check_interrupt();
  }
  template <class T>
  void array(const std::vector<T>& items) {
    array<T>(items.size(), [&] { put(Span<T>(items)); });
  }
  void array(const Vocabulary& words) {
    std::vector<char> lines;
    for (uint32_t id = 0; id < words.size(); ++id) {
      lines.insert(lines.end(), words[id].begin(), words[id].end());
      lines.push_back('\n');
    }
    array(lines);
    put(checksum(lines));
  }
  template <class T>
  void put(Span<T> items) {
    file_.write(reinterpret_cast<const char*>(items.begin()), items.size() * sizeof(T));
  }
  template <class T>
  void put(const T& item) {
    put(Span<T>(&item, 1));
  }
  void close() {
    file_.close();
    if (!file_) throw_errno(errno);
  }

 private:
  std::ofstream file_;
};

// A counting sort: the items in order of their groups, and where each group begins.
struct Grouping {
  template <class GroupOf>
  Grouping(size_t items, size_t groups, GroupOf group_of) : order(items), begins(groups + 2) {
    for (size_t item = 0; item < items; ++item) ++begins[group_of(item) + 2];
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    for (size_t item = 0; item < items; ++item) order[begins[group_of(item) + 1]++] = item;
    begins.pop_back();
  }
  std::vector<uint32_t> order, begins;
};

size_t arc_group(Fragment parent, size_t labels) {
  return parent.index() + (parent.kind() == Fragment::kBranch ? labels : 0);
}

}  // namespace

void TableBuilder::add(Fragment source, const Rule& rule, Span<float> features) {
  while (lexical_.size() < features.size()) {
    const std::string& name = names.features[lexical_.size()];
    lexical_.push_back(name == kLexicalFeatures[0] ? 0 : name == kLexicalFeatures[1] ? 1 : -1);
  }
  StoredRule stored{rule.target, rule.links, 0, {}};
  float row[3 + kMaxRuleFeatures] = {rule.count, rule.source_count, rule.target_count};
  for (size_t i = 0; i < features.size(); ++i)
    (lexical_[i] < 0 ? row[3 + i] : stored.lexical[lexical_[i]]) = features[i];
  uint32_t bits[std::size(row)];
  std::memcpy(bits, row, sizeof row);
  stored.row = rows_.add({bits, 3 + features.size()});
  sources_.push_back(source.index());
  rules_.push_back(stored);
}

void TableBuilder::write(const std::string& path) const {
  ArrayWriter out(path);
  for (const Vocabulary* words : {&names.labels, &names.source_words, &names.target_words, &names.features})
    out.array(*words);

  // Only the branches that some rule needs are kept. A branch comes after its parts.
  std::vector<bool> needed(branches_.size());
  for (uint32_t source : sources_) needed[source] = true;
  for (uint32_t id = needed.size(); id-- > 0;) {
    const Branch parts = branch({id});
    for (Fragment part : {parts.parent, parts.child})
      if (needed[id] && part.kind() == Fragment::kBranch) needed[part.index()] = true;
  }
  std::vector<uint32_t> renumbered(needed.size());
  std::vector<Branch> kept;
  for (uint32_t id = 0; id < needed.size(); ++id) {
    if (!needed[id]) continue;
    renumbered[id] = kept.size();
    Branch& parts = kept.emplace_back(branch({id}));
    for (Fragment* part : {&parts.parent, &parts.child})
      if (part->kind() == Fragment::kBranch) part->bits = renumbered[part->index()];
  }
  out.array(kept);

  {
    const size_t labels = names.labels.size();
    const Grouping by_parent(kept.size(), labels + kept.size(),
                             [&](size_t id) { return arc_group(kept[id].parent, labels); });
    std::vector<RuleTable::Arc> arcs;
    arcs.reserve(kept.size());
    for (uint32_t id : by_parent.order) arcs.push_back({kept[id].child, {id}});
    for (size_t group = 0; group + 1 < by_parent.begins.size(); ++group)
      std::sort(arcs.begin() + by_parent.begins[group], arcs.begin() + by_parent.begins[group + 1],
                [](const auto& a, const auto& b) { return a.child < b.child; });
    out.array(by_parent.begins);
    out.array(arcs);
  }

  const Grouping by_source(size(), kept.size(), [&](size_t rule) { return renumbered[sources_[rule]]; });
  out.array(by_source.begins);
  out.array<StoredRule>(size(), [&] {
    for (uint32_t rule : by_source.order) out.put(rules_[rule]);
  });
  for (const SequenceIndex* sequences : {&rows_, &targets, &links}) {
    out.array(sequences->begins);
    out.array(sequences->items);
  }
  out.close();
}

RuleTable::RuleTable(const std::string& path) : path_(path) {
  const int file = open(path.c_str(), O_RDONLY);
  const size_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
  void* const map =
      file < 0 ? MAP_FAILED : mmap(nullptr, std::max<size_t>(size, 1), PROT_READ, MAP_SHARED, file, 0);
  const int reason = errno;
  close(file);
  if (map == MAP_FAILED && reason == ENOMEM) throw_errno(reason);
  if (map == MAP_FAILED) throw UserError("cannot read " + path + ": " + std::strerror(reason));
  map_.reset(static_cast<const char*>(map), [=](const char*) { munmap(map, std::max<size_t>(size, 1)); });

  size_t at = 0;
  const auto take = [&](uint64_t bytes) {
    if (at > size || bytes > size - at)
      throw UserError(path + " is truncated: copy it again, or train again");
    return map_.get() + std::exchange(at, at + (bytes + 7) / 8 * 8);
  };
  const auto number = [&] { return *reinterpret_cast<const uint64_t*>(take(8)); };
  const auto array = [&](auto& items) {
    using Item = std::remove_reference_t<decltype(items[0])>;
    const uint64_t bytes = number();
    items = {reinterpret_cast<Item*>(take(bytes)), bytes / sizeof(Item)};
  };
  require(std::string_view(take(16), kMagic.size()) == kMagic);
  if (const uint64_t version = number(); version != kVersion)
    throw UserError(path + " has format version " + std::to_string(version) +
                    ", and this f2s reads version " + std::to_string(kVersion) + ": install a newer f2s");
  for (Vocabulary* words : {&names.labels, &names.source_words, &names.target_words, &names.features}) {
    Span<char> lines;
    array(lines);
    require(number() == checksum(lines));
    for (const char *begin = lines.begin(), *end; begin != lines.end(); begin = end + 1) {
      end = std::find(begin, lines.end(), '\n');
      require(end != lines.end());
      words->add({begin, size_t(end - begin)});
    }
  }
  array(branches_), array(arc_begins_), array(arcs_);
  array(rule_begins_), array(rules_), array(row_begins_), array(rows_);
  array(target_begins_), array(targets_), array(link_begins_), array(links_);
  take(0);
  require(at == size && names.features.size() <= kMaxRuleFeatures);
  for (const int i : {0, 1}) lexical_[i] = names.features.find(kLexicalFeatures[i]);
}

void RuleTable::require(bool sound) const {
  if (!sound) throw UserError(path_ + " is damaged: copy it again, or train again");
}

RuleTable::Range RuleTable::range(Span<uint32_t> begins, size_t i, size_t limit) const {
  require(i + 1 < begins.size() && begins[i] <= begins[i + 1] && begins[i + 1] <= limit);
  return {begins[i], begins[i + 1]};
}

Span<RuleTable::Arc> RuleTable::arcs(Fragment parent) const {
  const auto [begin, end] = range(arc_begins_, arc_group(parent, names.labels.size()), arcs_.size());
  return {arcs_.begin() + begin, end - begin};
}

Branch RuleTable::branch(Fragment fragment) const {
  require(fragment.bits < branches_.size());
  const Branch parts = branches_[fragment.bits];
  for (Fragment part : {parts.parent, parts.child})
    require(part.kind() != Fragment::kBranch || part < fragment);
  return parts;
}

RuleTable::Range RuleTable::rules(Fragment source) const { return range(rule_begins_, source.bits, size()); }

Span<float> RuleTable::row(uint32_t number) const {
  const auto [begin, end] = range(row_begins_, rules_[number].row, rows_.size());
  require(end - begin >= 3 && end - begin <= 3 + names.features.size());
  return {rows_.begin() + begin, end - begin};
}

std::array<float, kMaxRuleFeatures> RuleTable::features(uint32_t number) const {
  std::array<float, kMaxRuleFeatures> values{};
  const Span<float> shared = row(number);
  std::copy(shared.begin() + 3, shared.end(), values.begin());
  for (const int i : {0, 1})
    if (lexical_[i] != Vocabulary::kMissing) values[lexical_[i]] = rules_[number].lexical[i];
  return values;
}

Span<uint32_t> RuleTable::target(uint32_t number, size_t variables) const {
  const auto [begin, end] = range(target_begins_, rules_[number].target, targets_.size());
  const Span<uint32_t> symbols(targets_.begin() + begin, end - begin);
  for (uint32_t symbol : symbols)
    require(symbol < names.target_words.size() || target::variable_index(symbol) < variables);
  require(size_t(std::count_if(symbols.begin(), symbols.end(), target::is_variable)) == variables);
  return symbols;
}

Span<uint32_t> RuleTable::links(uint32_t number) const {
  const auto [begin, end] = range(link_begins_, rules_[number].links, links_.size());
  return {links_.begin() + begin, end - begin};
}

std::vector<std::string> RuleTable::translatable_words() const {
  std::vector<bool> seen(names.source_words.size());
  std::vector<std::string> words;
  for (uint32_t label = 0; label < names.labels.size(); ++label) {
    for (const Arc& arc : arcs(Fragment::of(Fragment::kLabel, label))) {
      if (arc.child.kind() != Fragment::kWord) continue;
      const std::string& word = name(arc.child);
      const auto [begin, end] = rules(arc.result);
      if (begin < end && !seen[arc.child.index()]) words.push_back(word), seen[arc.child.index()] = true;
    }
  }
  return words;
}

const std::string& RuleTable::name(Fragment leaf) const {
  const Vocabulary& words = leaf.kind() == Fragment::kWord ? names.source_words : names.labels;
  require(leaf.index() < words.size());
  return words[leaf.index()];
}

}  // namespace f2s
