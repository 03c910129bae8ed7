// Threads that stand in for the processes of MPI.
#pragma once

#include <barrier>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <amp/core/process_group.hpp>

namespace support {

class thread_link final : public amp::process_link {
 public:
  struct board {
    explicit board(std::size_t size) : letters(size), meeting(static_cast<std::ptrdiff_t>(size)) {}
    std::vector<std::string> letters;
    std::barrier<> meeting;
  };

  thread_link(board& common, std::size_t rank) : board_(&common), rank_(rank) {}

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return board_->letters.size(); }
  [[nodiscard]] std::size_t local_size() const override { return size(); }

  void sum(std::span<long double> numbers) override {
    const auto letters = gather({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      numbers[k] = 0;
      for (const std::string& letter : letters) {
        long double term = 0;
        std::memcpy(&term, &letter.at(k * sizeof term), sizeof term);
        numbers[k] += term;
      }
    }
  }

  std::vector<std::string> gather(const std::string& own) override {
    board_->letters[rank_] = own;
    board_->meeting.arrive_and_wait();
    std::vector<std::string> all = board_->letters;
    board_->meeting.arrive_and_wait();
    return all;
  }

 private:
  board* board_;
  std::size_t rank_;
};

/// Gives each process's error, or an empty text. Catch's assertions must stay out of `work`.
inline std::vector<std::string> on_processes(std::size_t size,
                                             const std::function<void(const amp::process_group&)>& work) {
  thread_link::board board(size);
  std::vector<std::string> errors(size);
  std::vector<std::thread> threads(size);
  for (std::size_t rank = 0; rank < size; ++rank) {
    threads[rank] = std::thread([&, rank] {
      const amp::process_group processes(std::make_shared<thread_link>(board, rank));
      try {
        processes.together([&] { work(processes); });
      } catch (const std::exception& error) {
        errors[rank] = error.what();
      }
    });
  }
  for (auto& thread : threads) thread.join();
  return errors;
}

}  // namespace support
