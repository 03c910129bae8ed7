// The yardstick: the NLL and gradient of 8 cached amplitudes with 14 floating parameters, written by hand for that one
// case. Sizes are compile-time constants, the sums stay in registers, and there are no weights, no background, no
// checks and no tail. It shares no code with amp.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include <xsimd/xsimd.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hand {

inline constexpr std::size_t terms = 8;
using batch = xsimd::batch<double>;
using amplitudes = std::span<const std::complex<double>>;  ///< Event by event, `terms` each.
using parameters = std::array<double, 2 * (terms - 1)>;    ///< Magnitude and phase of all terms but the first.

class kernel {
 public:
  /// The number of data events must be a multiple of 32.
  kernel(amplitudes data, amplitudes mc) : packs_(data.size() / terms / batch::size) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;  // as amp's caches have
    const std::size_t bytes = ((packs_ * sizeof(event_pack) + ahead) / huge_page + 1) * huge_page;
    events_.reset(static_cast<event_pack*>(std::aligned_alloc(huge_page, bytes)));
#ifdef __linux__
    madvise(events_.get(), bytes, MADV_HUGEPAGE);
#endif
    for (std::size_t i = 0; i < data.size(); ++i) {
      const std::size_t event = i / terms;
      auto& pack = events_.get()[event / batch::size];
      pack.re[i % terms][event % batch::size] = data[i].real();
      pack.im[i % terms][event % batch::size] = data[i].imag();
    }
    for (std::size_t first = 0; first < mc.size(); first += terms) {
      for (std::size_t k = 0; k < terms * terms; ++k) {
        norm_[k / terms][k % terms] +=
            std::conj(mc[first + k / terms]) * mc[first + k % terms] * (1.0 * terms / mc.size());
      }
    }
  }

  [[gnu::noinline, gnu::flatten]] double operator()(const parameters& x, parameters& gradient) const {
    std::array<std::complex<double>, terms> c{1.0};
    for (std::size_t k = 1; k < terms; ++k) c[k] = std::polar(x[2 * k - 2], x[2 * k - 1]);

    std::array<batch, terms> sum_re{};
    std::array<batch, terms> sum_im{};
    batch product = 1.0;
    xsimd::batch<std::int64_t> exponent = 0;
    for (std::size_t group = 0; group < packs_; group += 4) {
      for (std::size_t i = group; i < group + 4; ++i) product *= add_pack(events_.get()[i], c, sum_re, sum_im);
      const auto bits = as<std::int64_t>(product);  // moves the exponent out of the running product
      exponent += (bits >> 52) - 1023;
      product = as<double>((bits & 0x000FFFFFFFFFFFFF) | 0x3FF0000000000000);
    }

    const auto count = static_cast<double>(packs_ * batch::size);
    std::array<std::complex<double>, terms> overlap{};
    double norm = 0;
    for (std::size_t k = 0; k < terms; ++k) {
      for (std::size_t j = 0; j < terms; ++j) overlap[k] += std::conj(c[j]) * norm_[j][k];
      norm += (overlap[k] * c[k]).real();
    }
    for (std::size_t k = 1; k < terms; ++k) {
      const auto slope = 2.0 * c[k] * (count / norm * overlap[k] - std::complex(total(sum_re[k]), total(sum_im[k])));
      gradient[2 * k - 2] = slope.real() / x[2 * k - 2];
      gradient[2 * k - 1] = -slope.imag();
    }
    return count * std::log(norm) - total(xsimd::log(product)) - std::log(2.0) * total(exponent);
  }

 private:
  static constexpr std::size_t ahead = 4096;  // bytes, for the prefetch

  struct alignas(64) event_pack {
    std::array<std::array<double, batch::size>, terms> re;
    std::array<std::array<double, batch::size>, terms> im;
  };

  /// Adds conj(M) A_k / |M|² to the sums, and returns |M|².
  static batch add_pack(const event_pack& a, const std::array<std::complex<double>, terms>& c,
                        std::array<batch, terms>& sum_re, std::array<batch, terms>& sum_im) {
    const auto load = [](const double* lanes) {
      batch x = batch::load_aligned(lanes);
#ifdef __AVX__
      asm("" : "+v"(x.data));  // read once, not at each use
#endif
      return x;
    };
    const auto re = [&](std::size_t k) { return load(a.re[k].data()); };
    const auto im = [&](std::size_t k) { return load(a.im[k].data()); };
#pragma GCC unroll 16
    for (std::size_t byte = 0; byte < sizeof a; byte += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(&a) + ahead + byte);
    std::array<batch, 4> parts{re(0), 0.0, im(0), 0.0};
#pragma GCC unroll 8
    for (std::size_t k = 1; k < terms; ++k) {
      parts[0] = xsimd::fma(batch(c[k].real()), re(k), parts[0]);
      parts[1] = xsimd::fma(batch(c[k].imag()), im(k), parts[1]);
      parts[2] = xsimd::fma(batch(c[k].real()), im(k), parts[2]);
      parts[3] = xsimd::fma(batch(c[k].imag()), re(k), parts[3]);
    }
    const batch m_re = parts[0] - parts[1];
    const batch m_im = parts[2] + parts[3];
    const batch density = xsimd::fma(m_re, m_re, m_im * m_im);
    const batch inverse = 1.0 / density;
    const batch u = m_re * inverse;
    const batch v = m_im * inverse;
#pragma GCC unroll 8
    for (std::size_t k = 1; k < terms; ++k) {
      sum_re[k] = xsimd::fma(v, im(k), xsimd::fma(u, re(k), sum_re[k]));
      sum_im[k] = xsimd::fnma(v, re(k), xsimd::fma(u, im(k), sum_im[k]));
    }
    return density;
  }

  template <class To, class From>
  static xsimd::batch<To> as(const xsimd::batch<From>& x) {
    return __builtin_bit_cast(typename xsimd::batch<To>::register_type, x.data);
  }

  template <class T>
  static double total(const xsimd::batch<T>& x) {
    std::array<T, batch::size> lanes{};
    x.store_unaligned(lanes.data());
    double sum = 0;
    for (const T lane : lanes) sum += static_cast<double>(lane);
    return sum;
  }

  std::size_t packs_;
  std::unique_ptr<event_pack, void (*)(void*)> events_{nullptr, &std::free};
  std::array<std::array<std::complex<double>, terms>, terms> norm_{};
};

}  // namespace hand
