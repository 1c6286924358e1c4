// Native benchmarks, called by the Python suites.
//   native_bench bandwidth         GB/s of reading memory in order, on one thread and on all
//   native_bench shuffled N BYTES THREADS   GB/s of reading N rows of that size in a shuffled order
//   native_bench sparse N ENTRIES FEATURES TYPE THREADS   the same for CSR rows and their weights
//   native_bench rows N FEATURES   writes N rows of CSV
//   native_bench read FILE         seconds to read a file
//   native_bench fit FILE NAME     seconds for the algorithm NAME to fit the file's numbers

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <print>
#include <random>
#include <string>
#include <vector>

#include "data/checks.hpp"
#include "data/prefetch.hpp"
#include "data/random.hpp"
#include "rosenblatt/rosenblatt.hpp"
#include "runtime/buffer.hpp"

namespace {

using namespace rosenblatt;

double measure_min_seconds(auto call) {
  double best = 1e9;
  for (double total = 0; total < 1;) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::min(best, elapsed.count());
    total += elapsed.count();
  }
  return best;
}

void print_bandwidth() {
  constexpr std::size_t row_count = 1 << 16;
  constexpr std::size_t column_count = 1 << 10;
  const Buffer<double> values(row_count * column_count, 1.0);
  for (const std::size_t thread_count : {std::size_t{1}, get_default_thread_count()}) {
    const Execution execution{thread_count};
    Executor executor(execution);
    const double seconds = measure_min_seconds(
        [&] { check_finite(DenseView<double>{values.data(), row_count, column_count}, executor); });
    std::print("{} ", static_cast<double>(values.size() * sizeof(double)) / seconds / 1e9);
  }
}

/// Times read(thread, row, next_row) over all rows. Each thread has its own order, as each
/// problem of a fit does.
void print_shuffled_rate(std::size_t row_count, std::size_t row_bytes, std::size_t thread_count,
                         auto read) {
  const std::size_t prefetch_distance = bytes_in_flight / row_bytes + 1;
  std::vector<std::vector<RowId>> orders;
  orders.reserve(thread_count);
  for (std::size_t t = 0; t < thread_count; ++t) orders.push_back(Random(t).permutation(row_count));
  const auto read_all = [&](std::size_t t) {
    for (std::size_t k = 0; k < row_count; ++k) {
      read(t, orders[t][k], orders[t][std::min(k + prefetch_distance, row_count - 1)]);
    }
  };
  const Execution execution{thread_count};
  const double seconds = measure_min_seconds(
      [&] { Executor(execution).run(thread_count, row_count * row_bytes, read_all); });
  std::print("{}", static_cast<double>(thread_count * row_count * row_bytes) / seconds / 1e9);
}

template <class T>
void load_volatile(const volatile T* address) {
  static_cast<void>(+*address);
}

/// Loads each cache line once.
void print_shuffled_bandwidth(std::size_t row_count, std::size_t row_bytes,
                              std::size_t thread_count) {
  const Buffer<char> bytes(row_count * row_bytes, 1);
  const auto read = [=, x = bytes.data()](std::size_t /*thread*/, RowId row, RowId next_row) {
    prefetch(x + next_row * row_bytes, row_bytes);
    for (std::size_t offset = 0; offset < row_bytes; offset += cache_line_bytes) {
      load_volatile(x + row * row_bytes + offset);
    }
  };
  print_shuffled_rate(row_count, row_bytes, thread_count, read);
}

/// Loads rows of `count_matrix_entries` entries and each entry's weight, with no arithmetic.
template <class Word>
void print_sparse_bandwidth(std::size_t row_count, std::size_t entry_count,
                            std::size_t feature_count, std::size_t thread_count) {
  const Buffer<Word> values(row_count * entry_count, 1);
  const Buffer<Word> weights(thread_count * feature_count, 1);
  Buffer<std::uint32_t> indices(values.size());
  std::mt19937 random(0);
  for (auto& index : indices) index = random() % feature_count;
  const auto read = [=, x = values.data(), columns = indices.data(), all_weights = weights.data()](
                        std::size_t thread, RowId row, RowId next_row) {
    const Word* w = all_weights + thread * feature_count;
    const std::size_t row_offset = row * entry_count;
    const auto prefetch_entry = [&](std::size_t k) {
      prefetch_line(x + next_row * entry_count + k);
      prefetch_line(columns + next_row * entry_count + k);
    };
    std::size_t k = 0;
    for (; k + group_size <= entry_count; k += group_size) {
      prefetch_entry(k);
      load_volatile(x + row_offset + k);
      for (std::size_t i = 0; i < group_size; ++i) load_volatile(w + columns[row_offset + k + i]);
    }
    prefetch_entry(k);
    prefetch_entry(entry_count - 1);
    for (; k < entry_count; ++k) load_volatile(w + columns[row_offset + k]);
  };
  print_shuffled_rate(row_count, entry_count * (sizeof(Word) + sizeof(indices[0])), thread_count,
                      read);
}

/// Writes digits labelled by their alternating sum, with one label in sixteen flipped.
void write_rows(std::size_t row_count, std::size_t feature_count) {
  std::mt19937_64 random(row_count);
  std::string text;
  for (std::size_t i = 1; i <= row_count; ++i) {
    std::uint64_t bits = random();
    int sum = 0;
    for (std::size_t j = 0; j < feature_count; ++j, bits /= 10) {
      const int digit = static_cast<int>(bits % 10);
      sum += j % 2 == 0 ? digit : -digit;
      text += {static_cast<char>('0' + digit), ','};
    }
    text += (sum > 0) != (bits % 16 == 0) ? "yes\n" : "no\n";
    if (text.size() > 1 << 16 || i == row_count) {
      std::print("{}", text);
      text.clear();
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto parse_count = [&](std::size_t index) { return std::stoul(arguments.at(index)); };
  if (arguments.at(0) == "bandwidth") {
    print_bandwidth();
  } else if (arguments[0] == "shuffled") {
    print_shuffled_bandwidth(parse_count(1), parse_count(2), parse_count(3));
  } else if (arguments[0] == "sparse") {
    const auto print = arguments.at(4) == "float32" ? print_sparse_bandwidth<std::uint32_t>
                                                    : print_sparse_bandwidth<std::uint64_t>;
    print(parse_count(1), parse_count(2), parse_count(3), parse_count(5));
  } else if (arguments[0] == "rows") {
    write_rows(parse_count(1), parse_count(2));
  } else if (arguments[0] == "read") {
    std::print("{}", measure_min_seconds([&] { read_table(arguments.at(1)); }));
  } else {
    const Table table = read_table(arguments.at(1));
    const Options options(parse_algorithm(arguments.at(2)));
    std::print("{}", measure_min_seconds([&] { fit(table.numbers, table.labels, options); }));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
