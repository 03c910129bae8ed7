// A frame with two axes on a drawing, and scales of colour.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <amp/report/svg.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

struct plot_axis {
  double low;
  double high;
  std::string title = {};
  double ticks = 6;  ///< About as many; 0 for none.
  bool numbered = true;

  /// Round values with their text.
  [[nodiscard]] std::vector<std::pair<double, std::string>> marks() const {
    std::vector<std::pair<double, std::string>> all;
    const double wanted = (high - low) / ticks;
    if (!(wanted > 0 && wanted < HUGE_VAL)) return all;
    const double decade = std::pow(10, std::floor(std::log10(wanted)));
    const double step = decade * std::ranges::min({1.0, 2.0, 5.0, 10.0}, {},
                                                  [&](double k) { return std::abs(std::log(k * decade / wanted)); });
    const int decimals = std::max(-static_cast<int>(std::floor(std::log10(step) + 1e-9)), 0);
    const double first = std::ceil(low / step - 1e-9);
    for (int k = 0; (first + k) * step <= high + 1e-9 * step && k < 3 * ticks; ++k) {
      all.emplace_back((first + k) * step, numbered ? printed_number(fixed_point((first + k) * step, decimals)) : "");
    }
    return all;
  }

  /// From 0 to 1. What lies beyond goes onto the frame.
  [[nodiscard]] double share(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }
};

/// Of a histogram.
inline std::vector<xy> outline_of(std::span<const double> edges, std::span<const double> counts) {
  std::vector<xy> points{{edges.front(), 0}};
  for (std::size_t k = 0; k < counts.size(); ++k)
    points.insert(points.end(), {{edges[k], counts[k]}, {edges[k + 1], counts[k]}});
  points.push_back({edges.back(), 0});
  return points;
}

class panel {
 public:
  panel(drawing& sheet, const box& area, plot_axis x, plot_axis y, double letter_size = 17)
      : sheet_(&sheet), area_(area), x_(std::move(x)), y_(std::move(y)), size_(letter_size) {}

  [[nodiscard]] xy pixel(xy point) const {
    return {area_.left + area_.width * x_.share(point[0]), area_.bottom() - area_.height * y_.share(point[1])};
  }

  [[nodiscard]] std::vector<xy> pixels(std::span<const xy> points) const {
    std::vector<xy> all(points.size());
    std::ranges::transform(points, all.begin(), [&](xy point) { return pixel(point); });
    return all;
  }

  void curve(std::span<const xy> points, const pen& style, std::string_view label = {}) const {
    sheet_->curve(pixels(points), style, label);
  }
  void line(xy from, xy to, const pen& style = {}) const { sheet_->line(pixel(from), pixel(to), style); }
  void level(double y, const pen& style) const { line({x_.low, y}, {x_.high, y}, style); }
  void dots(std::span<const xy> points, double diameter, std::string_view colour = "#000") const {
    sheet_->dots(pixels(points), diameter, colour);
  }

  void dot(xy at, double diameter, std::string_view colour = "#000") const { sheet_->dot(pixel(at), diameter, colour); }

  void cell(xy x_range, xy y_range, std::string_view colour) const {
    const xy a = pixel({x_range[0], y_range[0]});
    const xy b = pixel({x_range[1], y_range[1]});
    sheet_->cell({std::min(a[0], b[0]), std::min(a[1], b[1]), std::abs(b[0] - a[0]), std::abs(b[1] - a[1])}, colour);
  }

  /// Last, so that nothing covers it.
  void frame() const {
    const auto framed = [](const plot_axis& a) { return framed_axis{a.low, a.high, a.title, a.ticks > 0, a.numbered}; };
    sheet_->frame({area_, framed(x_), framed(y_)}, [&] { draw_frame(); });
  }

 private:
  void draw_frame() const {
    const double tick = 0.45 * size_;
    std::string commands =
        fmt::format("M{} {}H{}V{}H{}Z", area_.left, area_.top, area_.right(), area_.bottom(), area_.left);
    for (const auto& [value, text] : x_.marks()) {
      const double x = pixel({value, 0})[0];
      commands += fmt::format("M{0:.1f} {1}v{2:.1f}M{0:.1f} {3}v-{2:.1f}", x, area_.top, tick, area_.bottom());
      if (!text.empty()) sheet_->text({x, area_.bottom() + size_}, text, {size_});
    }
    double widest = 2.2 * size_;
    for (const auto& [value, text] : y_.marks()) {
      const double y = pixel({0, value})[1];
      commands += fmt::format("M{1} {0:.1f}h{2:.1f}M{3} {0:.1f}h-{2:.1f}", y, area_.left, tick, area_.right());
      if (!text.empty()) sheet_->text({area_.left - tick, y}, text, {size_, "end"});
      widest = std::max(widest, drawing::width_of(text, size_));
    }
    sheet_->path(commands, {});
    const double large = 1.15 * size_;
    if (!x_.title.empty())
      sheet_->text({area_.left + area_.width / 2, area_.bottom() + 2.7 * size_}, x_.title, {large});
    if (!y_.title.empty())
      sheet_->text({std::max(area_.left - widest - 1.4 * size_, 0.8 * large), area_.top + area_.height / 2}, y_.title,
                   {large, "middle", -90});
  }

  drawing* sheet_;
  box area_;
  plot_axis x_;
  plot_axis y_;
  double size_;
};

/// Both scales can be told apart without seeing red or green.
struct colour_scale {
  plot_axis axis;
  bool diverging = false;  ///< Blue, white, red; otherwise from pale yellow to dark blue.

  std::string operator()(double value) const {
    using colours = std::array<std::array<double, 3>, 5>;
    constexpr colours rising{{{255, 252, 215}, {150, 214, 170}, {50, 165, 190}, {35, 85, 165}, {15, 25, 80}}};
    constexpr colours two_sided{{{25, 80, 160}, {125, 175, 215}, {250, 250, 250}, {240, 150, 115}, {170, 25, 40}}};
    if (std::isnan(value)) return "#bbb";
    const double position = 4 * axis.share(value);
    const auto below = std::min<std::size_t>(static_cast<std::size_t>(position), 3);
    const colours& stops = diverging ? two_sided : rising;
    const auto channel = [&](std::size_t c) {
      return std::lround(std::lerp(stops[below][c], stops[below + 1][c], position - static_cast<double>(below)));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
  }

  /// To the right of a panel. It takes 120 pixels.
  void draw_beside(drawing& sheet, const box& area) const {
    constexpr int steps = 64;
    const box bar{area.right() + 14, area.top, 18, area.height};
    for (int k = 0; k < steps; ++k)
      sheet.cell({bar.left, bar.bottom() - (k + 1) * bar.height / steps, bar.width, bar.height / steps},
                 (*this)(std::lerp(axis.low, axis.high, (k + 0.5) / steps)));
    for (const auto& [value, text] : axis.marks())
      sheet.text({bar.right() + 6, bar.bottom() - bar.height * axis.share(value)}, text, {15, "start"});
    sheet.text({bar.right() + 72, bar.top + bar.height / 2}, axis.title, {17, "middle", -90});
  }
};

}  // namespace amp::detail
