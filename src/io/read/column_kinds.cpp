// Infers what each column holds. `train` prints the result, and an option overrides each kind.

#include <algorithm>
#include <array>
#include <set>

#include "data/amount.hpp"
#include "data/cell.hpp"
#include "data/string_format.hpp"
#include "data/timestamp.hpp"
#include "data/unicode.hpp"
#include "io/read/column_profile.hpp"
#include "io/read/label_evidence.hpp"
#include "io/read/label_lists.hpp"
#include "runtime/format.hpp"

namespace rosenblatt {
namespace {

double compute_distinct_fraction(const ColumnProfile& profile) {
  return static_cast<double>(profile.count_distinct_cells()) /
         static_cast<double>(profile.cells.size());
}

bool has_few_levels(const ColumnProfile& profile, std::size_t max_level_count) {
  const std::size_t level_count = profile.count_distinct_cells();
  return level_count <= max_level_count && 2 * level_count <= profile.cells.size();
}

bool is_code_name(std::string_view name) {
  constexpr std::array<std::string_view, 5> suffixes{"code", "zip", "sku", "_cd", "plz"};
  const std::string folded = fold_case(name);
  if (folded.ends_with("of_code") || folded.ends_with("of code")) return false;
  return is_identifier_name(name) ||
         std::ranges::any_of(suffixes, [&](auto suffix) { return folded.ends_with(suffix); });
}

bool is_zero_padded(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '0' &&
         cell.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_quantity_name(std::string_view name) {
  return matches_any(name, {"age", "year", "week", "day", "days", "time", "rank", "score", "size",
                            "count", "price", "amount"});
}

ColumnKind infer_from_recurrence(const ColumnProfile& profile) {
  return compute_distinct_fraction(profile) > 0.5 && profile.cells.size() >= 20
             ? ColumnKind::identifier
             : ColumnKind::categorical;
}

/// The units of a column of amounts, up to 5; none if it is another kind of column.
std::vector<std::string> find_units(const ColumnProfile& profile) {
  std::set<std::string> units;
  std::set<std::string> units_without_magnitude;
  std::size_t other_count = 0;
  for (const std::string_view cell : profile.strings) {
    const auto amount = split_amount(cell);
    if (units.size() > 5 || (!amount && 10 * ++other_count > profile.cells.size())) return {};
    if (!amount) continue;
    units.insert(amount->unit);
    units_without_magnitude.insert(split_magnitude(amount->unit).first);
  }
  // As in 947, 1.2k and 3M. An "m" alone is metres.
  const bool has_thousands =
      std::ranges::any_of(units, [](const auto& unit) { return unit.ends_with("#k"); });
  if (has_thousands && units_without_magnitude.size() == 1) {
    return {*units_without_magnitude.begin()};
  }
  // A few cells such as "5more" or "#DIV/0!" do not give the column a unit.
  if (2 * (profile.strings.size() - other_count) <= profile.cells.size()) return {};
  return {units.begin(), units.end()};
}

class KindInference {
 public:
  KindInference(Layout& layout, const ReadRequest& request, const Schema& schema)
      : layout_(layout), request_(request), is_fixed_(layout.width) {
    for (std::size_t c = 0; c < layout.width; ++c) {
      const std::string_view name = profiles_.emplace_back(layout, c, schema).name;
      columns_.push_back({name.empty() ? format_text("column {}", c + 1) : std::string(name)});
    }
    note_suffixes_.resize(layout.width);
  }

  InferredColumns run() && {
    for (std::size_t c = 0; c < layout_.width; ++c) columns_[c].kind = infer_from_cells(c);
    if (layout_.width == 2) find_text_in_pair();
    const std::size_t label = apply_options();
    const LabelEvidence evidence(layout_, label);
    InferredColumns inferred;
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (!is_fixed_[c]) revise_with_labels(c, evidence);
    }
    keep_required_identifiers();
    for (std::size_t c = 0; c < layout_.width; ++c) {
      Field& column = columns_[c];
      if (may_recur_after_sample(c)) {
        column.kind = ColumnKind::categorical;
        inferred.suspected_identifiers.push_back(c);
      }
      if (column.kind != ColumnKind::numeric) column = {column.name, column.kind};
      if (!note_suffixes_[c].empty() && !is_fixed_[c]) {
        layout_.notes.push_back(
            format_text("the column {} {}", quote(column.name), note_suffixes_[c]));
      }
    }
    inferred.columns = std::move(columns_);
    return inferred;
  }

 private:
  ColumnKind infer_from_cells(std::size_t c) {
    const ColumnProfile& profile = profiles_[c];
    if (profile.cells.empty()) {
      // A spreadsheet's table need not start in its first column.
      const bool is_margin =
          profile.name.empty() && (c == 0 || columns_[c - 1].kind == ColumnKind::ignored);
      return is_margin ? ColumnKind::ignored : ColumnKind::numeric;
    }
    if (is_unnamed_index(c)) return ColumnKind::identifier;
    if (profile.strings.empty()) {
      return is_row_number(profile, layout_, c) ? ColumnKind::identifier : ColumnKind::numeric;
    }
    if (const auto kind = infer_timestamp(c).or_else([&] { return infer_amount(c); })) return *kind;
    if (has_stray_strings(profile)) return ColumnKind::numeric;

    const double distinct_fraction = compute_distinct_fraction(profile);
    const double words_per_string = profile.compute_words_per_string();
    if (words_per_string >= 5 || (words_per_string >= 2 && distinct_fraction > 0.5)) {
      return ColumnKind::text;
    }
    const std::size_t min_cell_count = is_identifier_name(profile.name) ? 3 : 20;
    return distinct_fraction > 0.95 && profile.cells.size() >= min_cell_count
               ? ColumnKind::identifier
               : ColumnKind::categorical;
  }

  /// pandas and R leave the header cell above the index empty.
  [[nodiscard]] bool is_unnamed_index(std::size_t c) const {
    const ColumnProfile& profile = profiles_[c];
    if (layout_.header.empty() || c + 1 == layout_.width) return false;
    const bool is_unnamed =
        std::ranges::all_of(std::span(layout_.header).first(c + 1), &std::string::empty) ||
        profile.name.starts_with("Unnamed: 0");
    return is_unnamed && (profile.has_only_integers() ||
                          (!profile.strings.empty() && profile.compute_words_per_string() < 5 &&
                           !profile.is_class_like()));
  }

  /// Whether the column is a quantity with a few strings in it, each of which is then reported.
  static bool has_stray_strings(const ColumnProfile& profile) {
    const std::size_t string_count = profile.strings.size();
    const std::size_t number_count = profile.cells.size() - string_count;
    if (number_count == 0) return false;
    // A scale with an open end, such as 2, 3, 4, 5more.
    if (string_count >= 3 && has_few_levels(profile, 20)) return false;
    if (profile.distinct_string_count >= 10 && 5 * string_count > profile.cells.size()) {
      return false;
    }
    return number_count >= string_count ||
           profile.count_distinct_cells() > 20 + profile.distinct_string_count;
  }

  std::optional<ColumnKind> infer_timestamp(std::size_t c) {
    const ColumnProfile& profile = profiles_[c];
    if (2 * profile.strings.size() < profile.cells.size()) return std::nullopt;
    const auto [date_format, is_ambiguous] = find_date_format(profile.strings);
    if (!date_format) {
      if (has_few_levels(profile, 12) ||
          !std::ranges::all_of(profile.strings, resembles_timestamp)) {
        return std::nullopt;
      }
      note_suffixes_[c] = "has timestamps in an unknown format; write them as YYYY-MM-DD hh:mm:ss";
      return infer_from_recurrence(profile);
    }
    if (!is_ambiguous) columns_[c].date_format = date_format;
    if (has_few_levels(profile, 12)) return ColumnKind::categorical;
    if (is_ambiguous) {
      note_suffixes_[c] =
          "has dates whose day and month could be in either order; write them as YYYY-MM-DD";
      return infer_from_recurrence(profile);
    }
    note_suffixes_[c] = "has timestamps, which are read as a number of days";
    return ColumnKind::numeric;
  }

  std::optional<ColumnKind> infer_amount(std::size_t c) {
    const ColumnProfile& profile = profiles_[c];
    const auto units = find_units(profile);
    if (units.empty() || (units.size() > 1 && has_few_levels(profile, 20))) return std::nullopt;
    if (units.size() > 1) {
      if (!std::ranges::all_of(units, is_quantity_unit)) return std::nullopt;
      note_suffixes_[c] = format_text(
          "has numbers in several units ({}), so it is not read as a quantity; convert them to one",
          format_list(units));
      return infer_from_recurrence(profile);
    }
    columns_[c].unit = units[0];
    if (has_few_levels(profile, 8)) return ColumnKind::categorical;
    const auto has_fraction = [](std::string_view cell) {
      return cell.find_first_of(".,") != std::string_view::npos;
    };
    // "SKU 12" may be a code. The labels decide later.
    if (!is_quantity_unit(units[0]) && std::ranges::none_of(profile.strings, has_fraction)) {
      return infer_from_recurrence(profile);
    }
    note_suffixes_[c] =
        format_text("is read as numbers with a unit, as in {}", quote(profile.strings[0]));
    return ColumnKind::numeric;
  }

  /// Of two columns, the one with phrases in more varieties is the text, however often they repeat.
  void find_text_in_pair() {
    for (std::size_t c = 0; c < 2; ++c) {
      const ColumnProfile& own = profiles_[c];
      const ColumnProfile& other = profiles_[1 - c];
      const bool other_is_discrete = !other.strings.empty() || other.has_only_integers();
      if (columns_[c].kind == ColumnKind::categorical && !own.strings.empty() &&
          other_is_discrete && own.distinct_string_count >= other.count_distinct_cells() &&
          own.compute_words_per_string() >
              std::max(1.2, other.strings.empty() ? 0 : other.compute_words_per_string())) {
        columns_[c].kind = ColumnKind::text;
      }
    }
  }

  [[nodiscard]] bool is_list_column(std::size_t c) const {
    return !layout_.list_columns.empty() && layout_.list_columns[c];
  }

  /// Lists of labels vary so much that they would pass for text or identifiers.
  std::size_t infer_label() {
    const std::string& separator = request_.options.label_separator;
    std::vector<Field> candidates = columns_;
    bool has_named_list = false;
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (is_fixed_[c]) continue;
      const bool is_named_list = !separator.empty() && is_label_name(profiles_[c].name);
      if (is_named_list || is_list_column(c)) {
        candidates[c] = {columns_[c].name, ColumnKind::categorical};
      }
      has_named_list = has_named_list || is_named_list;
    }
    if (!separator.empty() && !has_named_list) {
      const auto column = find_label_list_column(profiles_, separator);
      if (column && !is_fixed_[*column]) return *column;
    }
    return infer_label_column(candidates, profiles_, layout_.notes);
  }

  /// Returns the label's column.
  std::size_t apply_options() {
    const ReadOptions& options = request_.options;
    const auto find = [&](const std::string& name) {
      return find_column(name, layout_.header, layout_.width);
    };
    const auto fix_kind = [&](std::size_t c, ColumnKind kind) {
      columns_[c].kind = kind;
      is_fixed_[c] = true;
    };
    for (const auto& name : options.numeric) fix_kind(find(name), ColumnKind::numeric);
    for (const auto& name : options.categorical) fix_kind(find(name), ColumnKind::categorical);
    for (const auto& name : options.text) fix_kind(find(name), ColumnKind::text);
    for (const auto& name : options.ignore) fix_kind(find(name), ColumnKind::ignored);
    if (!options.weight.empty()) fix_kind(find(options.weight), ColumnKind::ignored);
    const std::size_t label = options.label.empty() ? infer_label() : find(options.label);
    fix_kind(label, ColumnKind::label);
    if (options.label_separator.empty() && !is_list_column(label)) {
      if (const auto note = describe_joined_labels(profiles_[label])) {
        layout_.notes.push_back(*note);
      }
    }

    std::vector<bool> is_listed(layout_.width, options.columns.empty());
    for (const auto& name : options.columns) is_listed[find(name)] = true;
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (!is_listed[c] && c != label) fix_kind(c, ColumnKind::ignored);
    }
    return label;
  }

  void revise_with_labels(std::size_t c, const LabelEvidence& evidence) {
    const ColumnProfile& profile = profiles_[c];
    ColumnKind& kind = columns_[c].kind;
    const bool has_integers = !profile.cells.empty() && profile.has_only_integers();
    if (kind == ColumnKind::numeric && has_integers) {
      const std::size_t level_count = profile.count_distinct_cells();
      const bool is_marked_as_code =
          is_code_name(profile.name) || std::ranges::any_of(profile.cells, is_zero_padded);
      // Among many columns, integers are pixels or counts, and testing each would be slow.
      if (level_count > 2 && 2 * level_count <= profile.cells.size() &&
          (is_marked_as_code || (layout_.width <= 50 && evidence.has_unordered_levels(c)))) {
        kind = ColumnKind::categorical;
        note_suffixes_[c] = format_text(
            "has integers that seem to be codes, and is read as categories; `numeric={}` reads it "
            "as a quantity",
            c + 1);
      }
    } else if (kind == ColumnKind::identifier &&
               (has_integers || columns_[c].unit.ends_with('#'))) {
      // Digits between a prefix and a suffix, as in "k7919z", are a code whatever their trend.
      const auto trend = is_unnamed_index(c) ? std::nullopt : evidence.find_trend(c);
      if (!trend) return;
      const bool is_named_series =
          trend->is_gradual && !profile.name.empty() && has_integers && !trend->starts_at_origin;
      if (!is_identifier_name(profile.name) &&
          (!trend->is_dense || is_named_series || is_quantity_name(profile.name))) {
        kind = ColumnKind::numeric;
      } else {
        note_suffixes_[c] = format_text(
            "is left out as a row number, though the labels depend on it; `numeric={}` uses it",
            c + 1);
      }
    } else if (kind == ColumnKind::identifier && note_suffixes_[c].empty() &&
               !is_identifier_name(profile.name) && !is_unnamed_index(c) &&
               evidence.has_predictive_token(c)) {
      kind = ColumnKind::text;
    }
  }

  /// A column that is asked for, or is all there is, must be used whatever it looks like.
  void keep_required_identifiers() {
    if (request_.options.columns.empty() &&
        std::ranges::any_of(columns_, is_feature, &Field::kind)) {
      return;
    }
    for (std::size_t c = 0; c < layout_.width; ++c) {
      if (columns_[c].kind != ColumnKind::identifier) continue;
      columns_[c].kind = profiles_[c].strings.empty() ? ColumnKind::numeric : ColumnKind::text;
      is_fixed_[c] = true;
    }
  }

  /// A key with many values, such as a customer's, may be distinct within the sample alone.
  [[nodiscard]] bool may_recur_after_sample(std::size_t c) const {
    const ColumnProfile& profile = profiles_[c];
    return columns_[c].kind == ColumnKind::identifier && request_.reads_all_rows &&
           !layout_.has_all_rows && note_suffixes_[c].empty() && !is_unnamed_index(c) &&
           !is_index_name(profile.name) &&
           (!profile.strings.empty() || is_identifier_name(profile.name));
  }

  Layout& layout_;
  const ReadRequest& request_;
  std::vector<ColumnProfile> profiles_;
  std::vector<Field> columns_;
  std::vector<bool> is_fixed_;              ///< by an option
  std::vector<std::string> note_suffixes_;  ///< for each column, the end of a note about it
};

}  // namespace

InferredColumns infer_columns(Layout& layout, const ReadRequest& request, const Schema& schema) {
  return KindInference(layout, request, schema).run();
}

}  // namespace rosenblatt
