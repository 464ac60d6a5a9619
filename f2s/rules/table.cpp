#include "f2s/rules/table.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "f2s/rules/table_file.hpp"

namespace f2s {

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

  TableReader in(*this, path, {map_.get(), size});
  const uint64_t version = in.number();
  if (version > kTableVersion)
    throw UserError(path + " has format version " + std::to_string(version) +
                    ", and this f2s reads version " + std::to_string(kTableVersion) +
                    ": install a newer f2s");
  for (Vocabulary* words : {&names.labels, &names.source_words, &names.target_words, &names.features})
    in.read(*words);
  (is_plain_ = version == 1) ? read_plain(in) : read_packed(in);
  in.close();
  require(version > 0 && names.features.size() <= kMaxRuleFeatures && branch_count() < 1 << 30);
  for (const Packed& column : {target_of_, links_of_, lexical_of_[0], lexical_of_[1]})
    require(column.size() == row_of_.size());
  for (const int i : {0, 1}) lexical_[i] = names.features.find(kLexicalFeatures[i]);
}

void RuleTable::read_packed(TableReader& in) {
  for (Packed* part : {&arc_begins_, &children_, &rule_begins_, &target_of_, &links_of_, &row_of_,
                       &lexical_of_[0], &lexical_of_[1]})
    in.read(*part);
  for (Sequences* part : {&rows_, &targets_, &links_}) in.read(part->begins), in.read(part->items);
  lexical_values_ = in.array<float>(), row_values_ = in.array<float>();
  kinds_ = first_codes(branch_count(), names.labels.size());
}

void RuleTable::read_plain(TableReader& in) {
  branches_ = in.array<Branch>(), arc_begins_ = in.array<uint32_t>();
  const Span<uint32_t> arcs = in.array<uint32_t>();
  children_ = {arcs, 0, 2}, results_ = {arcs, 1, 2}, rule_begins_ = in.array<uint32_t>();
  const Span<uint32_t> rules = in.array<uint32_t>();
  size_t field = 0;
  for (Packed* part : {&target_of_, &links_of_, &row_of_, &lexical_of_[0], &lexical_of_[1]})
    *part = {rules, field++, 5};
  for (Sequences* part : {&rows_, &targets_, &links_}) *part = {in.array<uint32_t>(), in.array<uint32_t>()};
  kinds_ = {0, 1u << 30, 2u << 30, 3u << 30};
  require(branches_.size() == branch_count());
}

void RuleTable::fail() const { throw UserError(path_ + " is damaged: copy it again, or train again"); }

RuleTable::Range RuleTable::range(const Packed& begins, size_t i, size_t limit) const {
  require(i + 1 < begins.size());
  const Range found{begins[i], begins[i + 1]};
  require(found.begin <= found.end && found.end <= limit);
  return found;
}

RuleTable::Range RuleTable::arcs(Fragment parent) const {
  return range(arc_begins_, arc_group(parent, names.labels.size()), children_.size());
}

Fragment RuleTable::result(uint32_t arc) const {
  const Fragment branch{is_plain_ ? results_[arc] : arc};
  require(branch.bits < branch_count());
  return branch;
}

Branch RuleTable::branch(Fragment fragment) const {
  require(fragment.bits < branch_count());
  Branch parts;
  if (is_plain_) {
    parts = branches_[fragment.bits];
  } else {
    const uint32_t group = arc_begins_.lower_bound(0, arc_begins_.size(), fragment.bits + 1) - 1,
                   labels = names.labels.size();
    parts = {group < labels ? Fragment::of(Fragment::kLabel, group) : Fragment{group - labels},
             child(fragment.bits)};
  }
  require(parts.parent.kind() == Fragment::kLabel || parts.parent < fragment);
  return parts;
}

RuleTable::Range RuleTable::rules(Fragment source) const { return range(rule_begins_, source.bits, size()); }

RuleTable::Range RuleTable::row(uint32_t number) const {
  const Range found = range(rows_.begins, row_of_[number], rows_.items.size());
  require(found.end - found.begin >= 3 && found.end - found.begin <= 3 + names.features.size());
  return found;
}

float RuleTable::value(Span<float> values, uint32_t code) const {
  if (is_plain_) return bit_cast<float>(code);
  require(code < values.size());
  return values[code];
}

std::array<float, 3> RuleTable::counts(uint32_t number) const {
  std::array<float, 3> counts;
  uint32_t at = row(number).begin;
  for (float& count : counts) count = value(row_values_, rows_.items[at++]);
  return counts;
}

void RuleTable::features(uint32_t number, float* values) const {
  const auto [begin, end] = row(number);
  float* next = values;
  rows_.items.each(begin + 3, end, [&](uint32_t code) { *next++ = value(row_values_, code); });
  std::fill(next, values + names.features.size(), 0);
  for (const int i : {0, 1})
    if (lexical_[i] != Vocabulary::kMissing)
      values[lexical_[i]] = value(lexical_values_, lexical_of_[i][number]);
}

Span<uint32_t> RuleTable::target(uint32_t number, size_t variables, Numbers& buffer) const {
  const auto [begin, end] = range(targets_.begins, target_of_[number], targets_.items.size());
  const uint32_t words = names.target_words.size(), shift = is_plain_ ? 0 : kSymbolShift;
  size_t seen = 0, known = 0;
  buffer.clear();
  targets_.items.each(begin, end, [&](uint32_t code) {
    const uint32_t symbol = buffer.emplace_back(code - shift);
    seen += target::variable_index(symbol) < variables, known += symbol < words;
  });
  require(seen == variables && seen + known == buffer.size());
  return buffer;
}

Span<uint32_t> RuleTable::links(uint32_t number, Numbers& buffer) const {
  buffer.clear();
  const auto [begin, end] = range(links_.begins, links_of_[number], links_.items.size());
  links_.items.each(begin, end,
                    [&](uint32_t code) { buffer.push_back(is_plain_ ? code : link::of_code(code)); });
  return buffer;
}

std::vector<std::string> RuleTable::translatable_words() const {
  std::vector<bool> seen(names.source_words.size());
  std::vector<std::string> words;
  for (uint32_t label = 0; label < names.labels.size(); ++label) {
    const Range all = arcs(Fragment::of(Fragment::kLabel, label));
    for (uint32_t arc = seek(all, Fragment::of(Fragment::kWord, 0)); arc < all.end; ++arc) {
      const Fragment leaf = child(arc);
      require(leaf.kind() == Fragment::kWord);
      const std::string& word = name(leaf);
      const auto [begin, end] = rules(result(arc));
      if (begin < end && !seen[leaf.index()]) words.push_back(word), seen[leaf.index()] = true;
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
