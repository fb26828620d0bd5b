/* Stands for two cameras: a ball and a slanted floor before a wall, rendered a row at a time. */
#ifndef CAMERAS_H
#define CAMERAS_H

#include <stdint.h>

enum { WIDTH = 160, HEIGHT = 120, LABELS = 32, WINDOW = 4, BALL = 26 };

static int is_on_ball(int x, int y) { return (x - 100) * (x - 100) + (y - 52) * (y - 52) < 30 * 30; }

static int background(int y) { return y < 64 ? 6 : 6 + (y - 64) / 3; }

/* The disparity of a pixel of the left image. */
static int true_disparity(int x, int y) { return is_on_ball(x, y) ? BALL : background(y); }

static uint8_t texture(int x, int y, int is_ball) {
    uint32_t bits = (uint32_t)(x / 2 + 1000 * (y / 2) + 500 * is_ball) * 2654435761u;
    return (uint8_t)((bits ^ bits >> 15) * 2246822519u >> 25) + (uint8_t)(64 * is_ball);
}

/* The right camera is a quarter darker. */
static void read_row(int y, uint8_t left[WIDTH], uint8_t right[WIDTH]) {
    for (int x = 0; x < WIDTH; x++) {
        const int sees_ball = is_on_ball(x + BALL, y);
        left[x] = texture(x, y, true_disparity(x, y) == BALL);
        right[x] = (uint8_t)(texture(x + (sees_ball ? BALL : background(y)), y, sees_ball) * 3 / 4);
    }
}

#endif
