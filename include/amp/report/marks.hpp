// What a drawing consists of, in pixels from its top left corner. Another plotting program can draw it again from this.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace amp::detail {

using xy = std::array<double, 2>;

struct box {
  double left;
  double top;
  double width;
  double height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
};

struct pen {
  std::string_view colour = "#000";
  double width = 1.5;
  std::string_view dashes = "none";
  std::string_view fill = "none";
};

struct lettering {
  double size = 17;
  std::string_view anchor = "middle";
  double angle = 0;  ///< In degrees, clockwise.
};

struct mark {
  enum class shape : std::uint8_t { curve, dots, cell, text };

  shape kind;
  std::vector<xy> points;  ///< Of a cell, two opposite corners.
  std::string colour = "#000";
  double size = 0;  ///< The width of a line, the diameter of dots, or the height of letters.
  std::string dashes = "none";
  std::string fill = "none";
  std::string words = {};  ///< A text, or a curve's entry in the legend.
  std::string anchor = {};
  double angle = 0;
  bool is_clipped = false;
};

/// The ends, the title and the ticks of one axis.
struct framed_axis {
  double low;
  double high;
  std::string title;
  bool has_ticks;
  bool numbered;
};

struct framed_area {
  box area;
  framed_axis x;
  framed_axis y;
};

struct sketch {
  double width = 0;
  double height = 0;
  std::vector<framed_area> frames = {};
  std::vector<mark> marks = {};  ///< Without those of the frames.
  std::vector<xy> outline = {};  ///< Of the marks that are clipped.
};

}  // namespace amp::detail
