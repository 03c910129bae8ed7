// Runs event_kernels on columns that stay on a device.
//
// Which thread takes which events, and the order in which their sums are added, follow from the sizes and the device
// alone. So a run repeats to the bit. Evaluations of one kernel on the same events that wait together, as those of a
// search's starts do, are one launch: neighbouring groups take the same events at different points, and share them in
// the device's cache.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/accelerator.hpp>
#include <amp/core/error.hpp>
#include <amp/core/event_kernel.hpp>
#include <amp/core/shared_passes.hpp>

namespace amp::detail {

/// Blocks of `width` columns each, in as many buffers as the device's limit on one needs.
struct resident_columns {
  struct part {
    device_object buffer;
    std::size_t blocks;
  };

  std::size_t width;
  std::vector<part> parts = {};
};

struct built_kernel {
  event_kernel written;
  device_object kernel;
  device_object tiles;
};

/// Several threads may use it. Each fault is an input_error that names the device.
class device_queue {
 public:
  device_queue(std::unique_ptr<accelerator> device, const std::string& name)
      : device_(std::move(device)), limits_(device_->description()), name_(name + " (" + limits_.name + ")") {
    if (!limits_.has_doubles) throw input_error("the device " + name_ + " has no double precision, which a fit needs");
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  std::shared_ptr<const built_kernel> build(event_kernel written) {
    return in_turn([&] {
      auto built = std::make_shared<built_kernel>(built_kernel{std::move(written), {}, {}});
      built->kernel = device_->build(built->written.source);
      if (const real_vector& tiles = built->written.tiles; !tiles.empty())
        device_->write(built->tiles = allocate(tiles.size()), 0, tiles);
      return built;
    });
  }

  /// fill(b, columns) writes out block b.
  std::shared_ptr<const resident_columns> upload(std::size_t blocks, std::size_t width,
                                                 const std::function<void(std::size_t, std::span<column>)>& fill) {
    return in_turn([&] {
      const std::size_t size = width * block_size;
      require_memory(blocks * size);
      auto events = std::make_shared<resident_columns>(resident_columns{width});
      const std::size_t most = std::max<std::size_t>(limits_.largest_buffer / sizeof(double) / size, 1);
      const std::size_t staged = std::max<std::size_t>(staged_columns / width, 1);
      std::vector<column> staging(std::min(blocks, staged) * width);
      for (std::size_t first = 0; first < blocks; first += most) {
        const std::size_t count = std::min(most, blocks - first);
        const device_object buffer = allocate(count * size);
        for (std::size_t done = 0; done < count; done += staged) {
          const std::size_t now = std::min(staged, count - done);
          for (std::size_t b = 0; b < now; ++b) fill(first + done + b, std::span(staging).subspan(b * width, width));
          device_->write(buffer, done * size, {reinterpret_cast<const double*>(staging.data()), now * size});
        }
        events->parts.push_back({buffer, count});
      }
      return events;
    });
  }

  /// The kernel's results for these given numbers. The caller must hold no lock: see shared_passes::pass.
  result_reader sum(std::shared_ptr<const built_kernel> kernel, std::shared_ptr<const resident_columns> events,
                    real_vector given, thread_team& team) {
    const auto own = std::make_shared<request>(request{std::move(kernel), std::move(events), std::move(given)});
    {
      const std::scoped_lock lock(waiting_mutex_);
      waiting_.push_back(own);
    }
    shared_passes::pass(team, 1, [](std::size_t /*worker*/, std::size_t /*part*/) {});  // until all in step have asked
    in_turn([&] {
      while (!own->is_done) serve(taken_beside(*own));
      if (own->error) std::rethrow_exception(own->error);
    });
    return result_reader(std::move(own->results));
  }

 private:
  static constexpr std::size_t group = accelerator::group_size;
  static constexpr std::size_t tile_entries = event_kernel::tile_size * event_kernel::tile_size;
  static constexpr std::size_t staged_columns = 1U << 14U;
  static constexpr std::size_t most_points = 16;

  struct request {
    std::shared_ptr<const built_kernel> kernel;
    std::shared_ptr<const resident_columns> events;
    real_vector given;
    real_vector results = {};
    std::exception_ptr error = {};
    bool is_done = false;
  };
  using batch = std::vector<std::shared_ptr<request>>;

  /// A buffer that only grows.
  struct scratch {
    device_object buffer;
    std::size_t size = 0;
  };

  template <std::invocable Work>
  std::invoke_result_t<Work> in_turn(const Work& work) {
    const std::scoped_lock lock(device_mutex_);
    try {
      return work();
    } catch (const std::runtime_error& error) {
      throw input_error("the device " + name_ + ' ' + error.what());
    }
  }

  void require_memory(std::size_t size) const {
    const auto in_gb = [](std::size_t bytes) { return static_cast<double>(bytes) / 1e9; };
    if (const std::size_t bytes = *used_ + size * sizeof(double); bytes > limits_.memory)
      throw std::runtime_error(fmt::format("has too little memory: the fit needs at least {:.3g} GB, and it has {:.3g}",
                                           in_gb(bytes), in_gb(limits_.memory)));
  }

  device_object allocate(std::size_t size) {
    require_memory(size);
    device_object buffer = device_->allocate(size);
    *used_ += size * sizeof(double);
    void* const address = buffer.get();
    return {address, [buffer = std::move(buffer), used = used_, size](void*) { *used -= size * sizeof(double); }};
  }

  const device_object& grown(scratch& space, std::size_t size) {
    if (size > space.size || !space.buffer) {
      space = {};
      space = {allocate(std::max(size, group)), size};
    }
    return space.buffer;
  }

  /// Those that wait, and can share a launch with this one. Rows have room for one point.
  batch taken_beside(const request& own) {
    const std::scoped_lock lock(waiting_mutex_);
    const std::size_t most = own.kernel->written.rows > 0 ? 1 : most_points;
    batch taken;
    std::erase_if(waiting_, [&](const std::shared_ptr<request>& each) {
      const bool joins = each->kernel == own.kernel && each->events == own.events && taken.size() < most;
      if (joins) taken.push_back(each);
      return joins;
    });
    return taken;
  }

  void serve(const batch& requests) {
    try {
      run(requests);
    } catch (...) {
      for (const auto& each : requests) each->error = std::current_exception();
    }
    for (const auto& each : requests) each->is_done = true;
  }

  /// Enough groups for `jobs` of them each to fill the device, as long as a thread has several events.
  [[nodiscard]] std::size_t groups_for(std::size_t blocks, std::size_t jobs) const {
    return std::clamp<std::size_t>(blocks / 4, 1, (16 * limits_.compute_units + jobs - 1) / jobs);
  }

  void run(const batch& requests) {
    const auto& [written, kernel, tiles] = *requests[0]->kernel;
    const resident_columns& events = *requests[0]->events;
    const std::size_t points = requests.size();
    const std::size_t given_size = write_given(requests);

    const std::size_t row_budget = std::min({limits_.memory / 16, limits_.largest_buffer, std::size_t{1} << 31U});
    std::size_t step = events.parts.front().blocks;
    if (written.rows > 0) step = std::clamp<std::size_t>(row_budget / (written.rows * sizeof(column)), 1, step);
    const std::size_t groups = groups_for(step, 1);
    const std::size_t jobs = written.tile_count();
    const std::size_t tile_groups = groups_for(step, std::max<std::size_t>(jobs, 1));
    grown(rows_, step * written.rows * block_size);
    grown(parts_, points * written.sums * groups * group);
    grown(tile_parts_, jobs * tile_entries * tile_groups * group);
    if (jobs > 0 && !multiply_) multiply_ = device_->build(multiply_source());
    for (std::uint64_t adds = 0; const auto& [buffer, blocks] : events.parts) {
      for (std::size_t first = 0; first < blocks; first += step, adds = 1) {
        const std::size_t count = std::min(step, blocks - first) * block_size;
        device_->launch(
            kernel, points * groups,
            {buffer, events.width, first, count, given_.buffer, given_size, points, parts_.buffer, adds, rows_.buffer});
        if (jobs > 0)
          device_->launch(multiply_, jobs * tile_groups,
                          {rows_.buffer, written.rows, count, tiles, jobs, tile_parts_.buffer, adds});
      }
    }
    const real_vector sums = totals_of(parts_.buffer, points * written.sums, groups * group);
    const real_vector of_tiles = totals_of(tile_parts_.buffer, jobs * tile_entries, tile_groups * group);
    for (std::size_t p = 0; p < points; ++p) {
      requests[p]->results = mapped(written.results, [&](const std::vector<event_kernel::share>& shares) {
        double total = 0;
        for (const auto& [is_of_tile, index, factor] : shares)
          total += factor * (is_of_tile ? of_tiles[index] : sums[p * written.sums + index]);
        return total;
      });
    }
  }

  /// Gives the room that each has.
  std::size_t write_given(const batch& requests) {
    const std::size_t size = std::ranges::max(mapped(requests, [](const auto& each) { return each->given.size(); }));
    real_vector all(requests.size() * size);
    for (std::size_t p = 0; p < requests.size(); ++p) std::ranges::copy(requests[p]->given, &all[p * size]);
    device_->write(grown(given_, all.size()), 0, all);
    return size;
  }

  /// Each of `count` sums has so many parts, one after the other. They are added as a tree, by 64 at a time.
  real_vector totals_of(device_object from, std::size_t count, std::size_t parts) {
    real_vector totals(count);
    if (count == 0) return totals;
    if (!fold_) fold_ = device_->build(fold_source);
    device_object to = grown(folded_, count * ((parts + group - 1) / group));
    while (parts > 1) {
      const std::size_t fewer = (parts + group - 1) / group;
      device_->launch(fold_, (count * fewer + group - 1) / group, {from, parts, to, fewer, count});
      parts = fewer;
      std::swap(from, to);
    }
    device_->read(from, totals);
    return totals;
  }

  static constexpr const char* fold_source = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void fold(global const double* restrict from, ulong parts, global double* restrict to, ulong fewer, ulong count) {
  const size_t own = get_global_id(0);
  if (own >= count * fewer) return;
  double sum = 0;
  for (size_t k = own % fewer; k < parts; k += fewer) sum += from[own / fewer * parts + k];
  to[own] = sum;
}
)";

  /// Σ weight · left_i · right_j for each tile.
  static std::string multiply_source() {
    return fmt::format("#define TILE {}\n#define BLOCK {}\n", event_kernel::tile_size, block_size) +
           R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void multiply(global const double* restrict rows, ulong width, ulong events, global const double* restrict tiles,
                     ulong jobs, global double* restrict parts, ulong adds) {
  const size_t job = get_group_id(0) % jobs;
  const size_t threads = get_global_size(0) / jobs;
  const size_t thread = get_group_id(0) / jobs * get_local_size(0) + get_local_id(0);
  const int weight = (int)tiles[3 * job], left = (int)tiles[3 * job + 1], right = (int)tiles[3 * job + 2];
  double sums[TILE * TILE] = {0};
  for (size_t e = thread; e < events; e += threads) {
    global const double* row = rows + e / BLOCK * width * BLOCK + e % BLOCK;
#pragma unroll
    for (int i = 0; i < TILE; ++i) {
      const double weighted = row[weight * BLOCK] * row[(left + i) * BLOCK];
#pragma unroll
      for (int j = 0; j < TILE; ++j) sums[i * TILE + j] += weighted * row[(right + j) * BLOCK];
    }
  }
  parts += job * TILE * TILE * threads + thread;
#pragma unroll
  for (int k = 0; k < TILE * TILE; ++k) parts[k * threads] = sums[k] + (adds ? parts[k * threads] : 0);
}
)";
  }

  std::unique_ptr<accelerator> device_;
  device_description limits_;
  std::string name_;
  std::shared_ptr<std::atomic<std::size_t>> used_ = std::make_shared<std::atomic<std::size_t>>(0);  // bytes
  std::mutex device_mutex_;
  std::mutex waiting_mutex_;
  batch waiting_;
  device_object fold_;
  device_object multiply_;
  scratch given_;
  scratch rows_;
  scratch parts_;
  scratch tile_parts_;
  scratch folded_;
};

}  // namespace amp::detail
