// Labelling on 4-connected grids; see Grids in cutplane.h.
#ifndef CUTPLANE_GRID_HPP
#define CUTPLANE_GRID_HPP

#include "solver.hpp"

namespace cutplane {

struct GridSpec : cutplane_grid_spec {
    constexpr GridSpec() : cutplane_grid_spec CUTPLANE_GRID_SPEC_INIT {}
};

// The order of a volume's axes: height x width x labels, or labels x height x width as in a network's output.
enum class Layout { channel_last, channel_first };

// `Cost` is uint8_t, uint16_t or float. `Messages` is CUTPLANE_I16, _I32 or _I64, or CUTPLANE_AUTO to
// leave it to the spec. Where C has an init call for just that pair, only its code is linked.
template <class Cost, int32_t Messages = CUTPLANE_AUTO> class Grid : public detail::Handle<cutplane_grid> {
    static_assert(std::is_same_v<Cost, uint8_t> || std::is_same_v<Cost, uint16_t> || std::is_same_v<Cost, float>,
                  "Cost must be uint8_t, uint16_t or float");

  public:
    static constexpr int32_t cost_type = sizeof(Cost) == 1   ? CUTPLANE_U8
                                         : sizeof(Cost) == 2 ? CUTPLANE_U16
                                                             : CUTPLANE_F32;

    static Error bytes(GridSpec spec, size_t &needed) {
        if (Messages != CUTPLANE_AUTO) spec.messages = Messages;
        return detail::call(cutplane_grid_bytes, &spec, cost_type, &needed);
    }

    Error init(GridSpec spec, Span<uint8_t> memory) {
        if (Messages != CUTPLANE_AUTO) spec.messages = Messages;
        const Error error = detail::call(init_call(), &handle_, &spec, memory, memory.size());
        if (!error) height_ = spec.height, width_ = spec.width, labels_ = spec.labels;
        return error;
    }

    Error set_costs(View<const Cost> costs, Layout layout = Layout::channel_last) {
        if constexpr (cost_type == CUTPLANE_U8) return load(cutplane_grid_set_costs_u8, costs, layout);
        else if constexpr (cost_type == CUTPLANE_U16) return load(cutplane_grid_set_costs_u16, costs, layout);
        else return load(cutplane_grid_set_costs_f32, costs, layout);
    }

    Error set_stereo_costs(View<const uint8_t> left, View<const uint8_t> right, size_t channels, uint8_t truncate) {
        cutplane_volume_u8 images[2];
        if (Error error = volume(left, channels, Layout::channel_last, images[0])) return error;
        if (Error error = volume(right, channels, Layout::channel_last, images[1])) return error;
        return detail::call(cutplane_grid_set_stereo_costs, handle_, &images[0], &images[1], channels, truncate);
    }

    Error set_cells(View<const uint16_t> cells) {
        cutplane_plane_u16 input;
        if (Error error = plane(cells, input)) return error;
        return detail::call(cutplane_grid_set_cells, handle_, &input);
    }

    Error set_edge_weights(View<const float> right, View<const float> down) {
        cutplane_plane_f32 inputs[2];
        if (Error error = plane(right, inputs[0])) return error;
        if (Error error = plane(down, inputs[1])) return error;
        return detail::call(cutplane_grid_set_edge_weights, handle_, &inputs[0], &inputs[1]);
    }

    template <class Stop = Never> Report solve(View<uint16_t> labels, Budget budget = {}, Stop stop = {}) {
        Report report;
        cutplane_output_u16 output;
        if ((report.error = plane(labels, output))) return report;
        detail::attach(budget, stop);
        return detail::outcome<Report>(cutplane_grid_solve, handle_, &budget, &output);
    }

    Error confidence(View<float> margins) {
        cutplane_output_f32 output;
        if (Error error = plane(margins, output)) return error;
        return detail::call(cutplane_grid_confidence, handle_, &output);
    }

    Error reset() { return detail::call(cutplane_grid_reset, handle_); }
    Error shift(ptrdiff_t dx, ptrdiff_t dy) { return detail::call(cutplane_grid_shift, handle_, dx, dy); }

  private:
    static constexpr auto init_call() {
        if constexpr (cost_type == CUTPLANE_U8 && Messages == CUTPLANE_I16) return cutplane_grid_init_u8_i16;
        else if constexpr (cost_type == CUTPLANE_U16 && Messages == CUTPLANE_I16) return cutplane_grid_init_u16_i16;
        else if constexpr (cost_type == CUTPLANE_F32 && Messages == CUTPLANE_I32) return cutplane_grid_init_f32_i32;
        else if constexpr (cost_type == CUTPLANE_U8) return cutplane_grid_init_u8;
        else if constexpr (cost_type == CUTPLANE_U16) return cutplane_grid_init_u16;
        else return cutplane_grid_init_f32;
    }

    template <class Volume>
    Error load(int32_t (*set)(cutplane_grid *, const Volume *, cutplane_error *), View<const Cost> costs,
               Layout layout) {
        Volume input;
        if (Error error = volume(costs, labels_, layout, input)) return error;
        return detail::call(set, handle_, &input);
    }

    template <class T, size_t Axes>
    Error split(View<T> view, const size_t (&shape)[Axes], size_t (&strides)[Axes], const char *cause) const {
        return handle_ ? view.split(shape, strides, cause) : Error(CUTPLANE_ERROR_POINTER, "the grid is not set up");
    }

    template <class T, class Volume> Error volume(View<T> view, size_t channels, Layout layout, Volume &made) const {
        size_t strides[3] = {};
        const bool first = layout == Layout::channel_first;
        const Error error =
            first ? split(view, {channels, height_, width_}, strides,
                          CUTPLANE_WANTS(T, "wrong shape; the grid wants labels x height x width of "))
                  : split(view, {height_, width_, channels}, strides,
                          CUTPLANE_WANTS(T, "wrong shape; the grid wants height x width x labels or channels of "));
        made = {view.first(), view.reach(), strides[first ? 1 : 0], strides[first ? 2 : 1], strides[first ? 0 : 2]};
        return error;
    }

    template <class T, class Plane> Error plane(View<T> view, Plane &made) const {
        size_t strides[2] = {};
        const char *cause = CUTPLANE_WANTS(T, "wrong shape; the grid wants height x width of ");
        if (Error error = split(view, {height_, width_}, strides, cause)) return error;
        if (strides[1] != 1) return {CUTPLANE_ERROR_BUFFER, "an image is column-major or has gaps within its rows"};
        made = {view.first(), view.reach(), strides[0]};
        return {};
    }

    size_t height_ = 0, width_ = 0, labels_ = 0;
};

// A grid that holds its memory, so make it static. `Flags` are CUTPLANE_GRID_ flags, and `Table` makes
// room for CUTPLANE_SMOOTHNESS_TABLE.
template <size_t Width, size_t Height, size_t Labels, class Cost = uint8_t, uint64_t Flags = 0,
          int32_t Messages = std::is_same_v<Cost, uint8_t> ? CUTPLANE_I16 : CUTPLANE_I32, bool Table = false>
class StaticGrid : public Grid<Cost, Messages> {
    static_assert(Messages != CUTPLANE_AUTO, "the size depends on Messages, so name a width");

  public:
    // The template's sizes replace those that the spec leaves 0. Smaller sizes also fit.
    Error init(GridSpec spec = {}) {
        if (spec.width == 0) spec.width = Width;
        if (spec.height == 0) spec.height = Height;
        if (spec.labels == 0) spec.labels = Labels;
        spec.flags |= Flags;
        return Grid<Cost, Messages>::init(spec, memory_);
    }

  private:
    uint8_t memory_[CUTPLANE_GRID_BYTES(Width, Height, Labels, size_t{Grid<Cost>::cost_type}, size_t{Messages}) +
                    (Flags & CUTPLANE_GRID_EDGE_WEIGHTS ? CUTPLANE_GRID_EDGE_WEIGHT_BYTES(Width, Height) : 0) +
                    (Flags & CUTPLANE_GRID_CONFIDENCE ? CUTPLANE_GRID_CONFIDENCE_BYTES(Width, Height) : 0) +
                    (Table ? CUTPLANE_GRID_TABLE_BYTES(Labels, size_t{Messages}) : 0)] = {};
};

} // namespace cutplane

#endif
