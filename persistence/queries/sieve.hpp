// Filters, sorts and pages records that are not rows, because history packs a whole step into one.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <tuple>
#include <variant>

#include "persistence/queries/collection.hpp"

namespace sluice::persistence {

template <class Record>
struct Field {
  using Content = std::variant<std::int64_t, std::string_view>;
  using Test = bool (*)(const Record&, const Value&);

  /// With spaces between them.
  std::string_view names;
  /// If set, the field can be sorted by, and filtered by equality unless it has a test.
  Content (*get)(const Record&) = nullptr;
  Test test = nullptr;
  Vocabulary::Takes takes = Vocabulary::Takes::text;
};

/// `others` has the filters that a sieve with these fields passes on.
template <class Record>
Vocabulary sieve_vocabulary(const std::vector<Field<Record>>& fields, const Collection& others) {
  Vocabulary words{.filters = others.vocabulary().filters};
  for (const Field<Record>& field : fields) {
    const bool is_only_for_sorting = field.test == nullptr && field.get(Record()).index() == 0;
    for (const std::string& name : each_name(field.names)) {
      if (!is_only_for_sorting) words.filters[name] = field.takes;
      if (field.get != nullptr) words.sorts.push_back(name);
    }
  }
  return words;
}

/// Keeps no more records than the page needs, however many it is given.
template <class Record>
class Sieve {
 public:
  /// The first field is the default order.
  Sieve(std::string_view noun, const std::vector<Field<Record>>& fields, const Criteria& criteria)
      : criteria_(criteria), sort_name_(criteria.sort.empty() ? fields[0].names : criteria.sort) {
    check_criteria(criteria);
    const auto find = [&](std::string_view name) {
      return std::ranges::find_if(fields, [&](const auto& field) { return has_name(field.names, name); });
    };
    for (const auto& filter : criteria.filters) {
      if (const auto field = find(filter.first); field != fields.end()) {
        tests_.emplace_back(&*field, filter.second.to_string());
      } else {
        others.filters.push_back(filter);
      }
    }
    others.variables = criteria.variables;
    const auto sort = find(sort_name_);
    if (sort == fields.end() || sort->get == nullptr) {
      std::string names;
      for (const auto& field : fields) names += field.get != nullptr ? fmt::format(" {}", field.names) : "";
      throw InvalidArgument(
          fmt::format("{} cannot be sorted by '{}'; use one of:{}", noun, printable(sort_name_, 60), names));
    }
    sort_ = &*sort;
  }

  /// The filters that are none of the fields.
  Criteria others;

  /// `sequence` orders records that are otherwise equal.
  void offer(Record record, std::int64_t sequence) {
    for (const auto& [field, value] : tests_) {
      if (field->test != nullptr ? !field->test(record, value) : field->get(record) != content_of(value)) return;
    }
    ++total_;
    kept_.emplace_back(std::move(record), sequence);
    if (criteria_.size && std::ssize(kept_) / 2 - 64 - criteria_.start > *criteria_.size) trim();
  }

  Page<Record> page() {
    trim();
    Page<Record> page{.total = total_, .sort = sort_name_};
    for (auto at = static_cast<std::size_t>(criteria_.start); at < kept_.size(); ++at) {
      page.records.push_back(std::move(kept_[at].first));
    }
    return page;
  }

 private:
  static typename Field<Record>::Content content_of(const Value& text) { return std::string_view(text.text()); }

  void trim() {
    std::ranges::sort(kept_, [&](const auto& first, const auto& second) {
      const auto order =
          std::pair(sort_->get(first.first), first.second) <=> std::pair(sort_->get(second.first), second.second);
      return criteria_.order == Order::ascending ? std::is_lt(order) : std::is_gt(order);
    });
    if (criteria_.size && std::ssize(kept_) - criteria_.start > *criteria_.size) {
      kept_.resize(static_cast<std::size_t>(criteria_.start + *criteria_.size));
    }
  }

  const Criteria& criteria_;
  std::string sort_name_;
  const Field<Record>* sort_ = nullptr;
  std::vector<std::pair<const Field<Record>*, Value>> tests_;
  std::vector<std::pair<Record, std::int64_t>> kept_;
  std::int64_t total_ = 0;
};

}  // namespace sluice::persistence
