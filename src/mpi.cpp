// amp::mpi. Linking this file makes all_processes() those of MPI_COMM_WORLD.
#include <cstdlib>
#include <limits>
#include <numeric>

#include <mpi.h>

#include <amp/core/process_group.hpp>

namespace {

class mpi_link final : public amp::process_link {
 public:
  /// A program that starts MPI itself also ends it.
  mpi_link() {
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0) {
      int threading = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
      static_cast<void>(std::atexit([] { MPI_Finalize(); }));
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
    MPI_Comm_rank(world_, &rank_);
    MPI_Comm_size(world_, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &local_size_);
    MPI_Comm_free(&machine);
  }

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t local_size() const override { return local_size_; }

  /// MPI_Allreduce does not promise the same bits everywhere.
  void sum(std::span<long double> numbers) override {
    const auto count = static_cast<int>(numbers.size());
    MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : numbers.data(), numbers.data(), count, MPI_LONG_DOUBLE, MPI_SUM, 0, world_);
    MPI_Bcast(numbers.data(), count, MPI_LONG_DOUBLE, 0, world_);
  }

  std::vector<std::string> gather(const std::string& own) override {
    const unsigned long long length = own.size();
    std::vector<unsigned long long> lengths(size_);
    MPI_Allgather(&length, 1, MPI_UNSIGNED_LONG_LONG, lengths.data(), 1, MPI_UNSIGNED_LONG_LONG, world_);
    const auto total = std::reduce(lengths.begin(), lengths.end());
    if (total > std::numeric_limits<int>::max())
      throw amp::process_failure("the processes' results exceed the 2 GB of one message; divide the work with --shard");
    const std::vector<int> counts(lengths.begin(), lengths.end());
    std::vector<int> starts(size_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::string bytes(total, '\0');
    MPI_Allgatherv(own.data(), counts[rank_], MPI_CHAR, bytes.data(), counts.data(), starts.data(), MPI_CHAR, world_);
    std::vector<std::string> all(size_);
    for (int r = 0; r < size_; ++r) all[r] = bytes.substr(starts[r], counts[r]);
    return all;
  }

 private:
  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int local_size_ = 1;
};

amp::process_group world() {
  static const amp::process_group group(std::make_shared<mpi_link>());
  return group;
}

[[maybe_unused]] const auto registered = amp::detail::start_processes = world;

}  // namespace
