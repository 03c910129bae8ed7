// The processes that work on one fit. Without amp::mpi a group has one member, and none of its calls costs anything.
//
// All members make the same calls in the same order, from one thread each. Before each exchange they tell each other
// what they are about to do. So a member that has failed, or is out of step, ends them all, and none waits for ever.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>

namespace amp {

/// What a transport such as MPI provides.
class process_link {
 public:
  process_link() = default;
  process_link(const process_link&) = delete;
  process_link& operator=(const process_link&) = delete;
  virtual ~process_link() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// The processes on this machine.
  [[nodiscard]] virtual std::size_t local_size() const = 0;
  /// Leaves the same sums, bit for bit, on every process.
  virtual void sum(std::span<long double> numbers) = 0;
  /// The bytes of every process, by rank.
  virtual std::vector<std::string> gather(const std::string& own) = 0;
};

/// What all the processes throw once one has failed. It has that one's message.
class process_failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The processes that share a job, such as the ranks of MPI. By default it is this one alone.
class process_group {
 public:
  process_group() = default;
  explicit process_group(std::shared_ptr<process_link> link) : link_(link->size() > 1 ? std::move(link) : nullptr) {}

  [[nodiscard]] std::size_t rank() const { return link_ ? link_->rank() : 0; }
  [[nodiscard]] std::size_t size() const { return link_ ? link_->size() : 1; }
  [[nodiscard]] std::size_t local_size() const { return link_ ? link_->local_size() : 1; }
  [[nodiscard]] bool is_first() const { return rank() == 0; }
  [[nodiscard]] bool is_alone() const { return !link_; }

  /// If `work` throws on any process, it throws a process_failure on all.
  void together(const std::function<void()>& work) const {
    if (is_alone()) return work();
    std::string fault;
    try {
      work();
    } catch (const process_failure&) {
      throw;
    } catch (const std::exception& error) {
      fault = '!' + detail::message_of(error);
    }
    meet(end_code, fault);
  }

  void sum(std::span<long double> numbers) const {
    if (is_alone()) return;
    meet(sum_code + numbers.size() % 0x10000U);
    link_->sum(numbers);
  }

  [[nodiscard]] std::size_t sum(std::size_t count) const {
    std::array<long double, 1> total{static_cast<long double>(count)};
    sum(total);
    return static_cast<std::size_t>(total[0]);
  }

  [[nodiscard]] bool any(bool holds) const { return sum(holds ? 1 : 0) > 0; }

  /// The list of every process, by rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<std::vector<T>> gather(const std::vector<T>& own) const {
    if (is_alone()) return {own};
    meet(gather_code);
    std::vector<std::vector<T>> all;
    for (const std::string& bytes :
         link_->gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)})) {
      auto& entries = all.emplace_back(bytes.size() / sizeof(T));
      if (!bytes.empty()) std::memcpy(static_cast<void*>(entries.data()), bytes.data(), bytes.size());
    }
    return all;
  }

  /// Entry by entry, by the type's own +=.
  template <class T>
  [[nodiscard]] std::vector<T> added(const std::vector<T>& own) const {
    auto all = gather(own);
    for (std::size_t r = 1; r < all.size(); ++r) {
      for (std::size_t k = 0; k < own.size(); ++k) all[0][k] += all[r].at(k);
    }
    return std::move(all[0]);
  }

 private:
  static constexpr std::size_t end_code = 0;
  static constexpr std::size_t gather_code = 1;
  static constexpr std::size_t sum_code = 2;

  /// The codes are all equal just if their variance is 0.
  void meet(std::size_t code, const std::string& fault = "") const {
    const auto own = static_cast<long double>(code);
    std::array<long double, 3> sums{fault.empty() ? 0.0L : 1.0L, own, own * own};
    link_->sum(sums);
    if (sums[0] > 0) {
      const auto faults = link_->gather(fault);
      throw process_failure(std::ranges::find_if_not(faults, &std::string::empty)->substr(1));
    }
    if (sums[2] * static_cast<long double>(size()) != sums[1] * sums[1])
      throw process_failure("the processes are out of step; all must run the same program on the same files");
  }

  std::shared_ptr<process_link> link_;
};

namespace detail {

/// amp::mpi sets it.
inline process_group (*start_processes)() = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace detail

/// Those that mpirun or srun has started, in a program that links amp::mpi. Otherwise this one alone.
inline process_group all_processes() {
  return detail::start_processes != nullptr ? detail::start_processes() : process_group();
}

}  // namespace amp
