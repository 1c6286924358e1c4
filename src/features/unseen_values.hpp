#pragma once

#include <string>
#include <vector>

#include "data/columns.hpp"
#include "features/pipeline.hpp"

namespace rosenblatt {

/// Finds the columns in which the rows to be predicted have nothing that the model knows, as
/// happens when a column is recoded or swapped with another.
class UnseenValueDetector {
 public:
  /// `pipeline` must outlive this.
  explicit UnseenValueDetector(const Pipeline& pipeline);

  void add_rows(const Table& table);
  [[nodiscard]] std::vector<std::string> format_warnings() const;

 private:
  struct ColumnState {
    Slot slot;
    bool has_known_value = false;
    std::size_t unseen_count = 0;
    std::string example{};
  };

  [[nodiscard]] bool is_known(const Slot& slot, std::string_view cell) const;

  const Pipeline& pipeline_;
  std::vector<ColumnState> columns_;
  std::size_t row_count_ = 0;
};

}  // namespace rosenblatt
