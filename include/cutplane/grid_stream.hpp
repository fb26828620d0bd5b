// Grids that take their costs row by row; see Grids in cutplane.h.
#ifndef CUTPLANE_GRID_STREAM_HPP
#define CUTPLANE_GRID_STREAM_HPP

#include "grid.hpp"

namespace cutplane {

// `Cost` is uint8_t, uint16_t or float.
template <class Cost> class GridStream : public detail::Handle<cutplane_grid_stream> {
    template <class U8, class U16, class F32> static constexpr auto of_cost(U8 u8, U16 u16, F32 f32) {
        if constexpr (Grid<Cost>::cost_type == CUTPLANE_U8) return u8;
        else if constexpr (Grid<Cost>::cost_type == CUTPLANE_U16) return u16;
        else return f32;
    }

  public:
    static Error bytes(const GridSpec &spec, size_t window, size_t &needed) {
        return detail::call(cutplane_grid_stream_bytes, &spec, window, Grid<Cost>::cost_type, &needed);
    }

    Error init(const GridSpec &spec, size_t window, Span<uint8_t> memory, uint32_t iterations = CUTPLANE_AUTO) {
        constexpr auto call = of_cost(cutplane_grid_stream_init_u8, cutplane_grid_stream_init_u16, cutplane_grid_stream_init_f32);
        const Error error = detail::call(call, &handle_, &spec, window, iterations, memory, memory.size());
        if (!error) width_ = spec.width, labels_ = spec.labels;
        return error;
    }

    // Takes width x labels costs, and unless they are empty, the row's cells and edge weights.
    Error push(View<const Cost> costs, Span<const uint16_t> cells = {}, Span<const float> right = {},
               Span<const float> down = {}) {
        if (!handle_) return {CUTPLANE_ERROR_POINTER, "the stream is not set up"};
        if (Error error = detail::first_fault(cells, right, down)) return error;
        size_t strides[2] = {};
        const char *cause = CUTPLANE_WANTS(Cost, "wrong shape; the stream wants width x labels of ");
        if (Error error = costs.split({width_, labels_}, strides, cause)) return error;
        const decltype(of_cost(cutplane_volume_u8{}, cutplane_volume_u16{}, cutplane_volume_f32{})) row = {
            costs.first(), costs.reach(), costs.reach(), strides[0], strides[1]};
        const cutplane_plane_u16 states = {cells.data(), cells.size(), 0};
        const cutplane_plane_f32 weights[] = {{right.data(), right.size(), 0}, {down.data(), down.size(), 0}};
        constexpr auto call = of_cost(cutplane_grid_stream_push_u8, cutplane_grid_stream_push_u16, cutplane_grid_stream_push_f32);
        return detail::call(call, handle_, &row, cells.data() ? &states : nullptr, right.data() ? &weights[0] : nullptr,
                            down.data() ? &weights[1] : nullptr);
    }

    // `row` becomes the index of the labels' row, or CUTPLANE_NO_INDEX if none is ready.
    Error pop(Span<uint16_t> labels, size_t &row) {
        return detail::call(cutplane_grid_stream_pop, handle_, labels, labels.size(), &row);
    }

    Report report() { return detail::outcome<Report>(cutplane_grid_stream_report, handle_); }
    Error reset() { return detail::call(cutplane_grid_stream_reset, handle_); }

  private:
    size_t width_ = 0, labels_ = 0;
};

} // namespace cutplane

#endif
