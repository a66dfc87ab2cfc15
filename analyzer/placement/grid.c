#include "analyzer/placement/grid.h"

#include <stdlib.h>

enum { LEAST_RANKS = 3 };

static const double LEAST_LINKED = 0.9;   /* of an axis's links */
static const double LEAST_WRAPPED = 0.5;  /* of the bytes of the link before */
static const double LEAST_SHARE = 0.8;    /* of the bytes */
static const double LEAST_CONTRAST = 1.5; /* of a face's bytes to those of any other pair */

static uint32_t stride_of(const struct grid *grid, unsigned axis)
{
    return (axis > 0 ? grid->sizes[0] : 1) * (axis > 1 ? grid->sizes[1] : 1);
}

static uint32_t place_of(const struct grid *grid, uint32_t rank, unsigned axis)
{
    return rank / stride_of(grid, axis) % grid->sizes[axis];
}

/* Whether its links are there; it also finds whether they wrap around. */
static bool check_axis(struct grid *grid, const struct network *network, unsigned axis)
{
    uint32_t stride = stride_of(grid, axis);
    uint32_t last = grid->sizes[axis] - 1;
    double most_missing = (1 - LEAST_LINKED) * network->rank_count / (last + 1);
    double missing[2] = {0}; /* within the grid, and around it */
    for (uint32_t rank = 0; rank < network->rank_count && missing[0] <= most_missing * last;
         rank++) {
        bool wraps = place_of(grid, rank, axis) == last;
        uint64_t bytes =
            network_bytes_between(network, rank, wraps ? rank - last * stride : rank + stride);
        /* A gather joins the two ends too. */
        uint64_t usual = wraps ? network_bytes_between(network, rank, rank - stride) : 0;
        missing[wraps] += !bytes || (double)bytes < LEAST_WRAPPED * (double)usual;
    }
    grid->is_periodic[axis] = grid_tells_wrapping(grid, axis) && missing[1] <= most_missing;
    return missing[0] <= most_missing * last;
}

/* On how many axes two neighbours differ; 0 if they are none. */
static unsigned count_offsets(const struct grid *grid, uint32_t first, uint32_t second)
{
    unsigned offsets = 0;
    for (unsigned axis = 0; axis < grid->axes; axis++) {
        uint32_t distance =
            llabs((int64_t)place_of(grid, first, axis) - place_of(grid, second, axis));
        if (distance > 1 && !(grid->is_periodic[axis] && distance == grid->sizes[axis] - 1))
            return 0;
        offsets += distance > 0;
    }
    return offsets;
}

/* Returns the share of the bytes that cross a face, or 0 if the grid does not fit. */
static double fit(struct grid *grid, const struct network *network)
{
    for (unsigned axis = 0; axis < grid->axes; axis++)
        if (!check_axis(grid, network, axis))
            return 0;
    double bytes[GRID_AXES + 1] = {0};
    double faces = 0;
    uint32_t count = network->rank_count;
    for (uint32_t rank = 0; rank < count; rank++)
        FOR_EACH_NEIGHBOUR(neighbour, network, rank)
        {
            unsigned offsets = count_offsets(grid, rank, neighbour->rank);
            bytes[offsets] += (double)neighbour->bytes;
            faces += offsets == 1;
        }
    double all = 2 * (double)network->bytes;
    double others = (double)count * (count - 1) - faces;
    grid->share = 1 - bytes[0] / all;
    /* Among a few ranks that all talk to all, any grid would fit. */
    bool is_even = others > 0 && network->firsts[count] == (size_t)count * (count - 1) &&
                   bytes[1] / faces < LEAST_CONTRAST * (all - bytes[1]) / others;
    return grid->share >= LEAST_SHARE && !is_even ? bytes[1] / all : 0;
}

struct grid grid_detect(const struct network *network)
{
    uint32_t count = network->rank_count;
    struct grid best = {0};
    double best_share = 0;
    for (uint32_t first = count; first > 1 && count >= LEAST_RANKS && network->bytes; first--)
        for (uint32_t second = count % first ? 0 : count / first; second > 0; second--) {
            uint32_t third = count / first / second;
            if (count / first % second || (second == 1 && third > 1))
                continue;
            struct grid grid = {1 + (second > 1) + (third > 1), {first, second, third}};
            double share = fit(&grid, network);
            if (share > best_share) {
                best = grid;
                best_share = share;
            }
        }
    return best;
}

/* Bands with this cross-section run along one axis, forth and back. */
struct banding {
    unsigned along;
    uint32_t widths[2];
};

/* Nodes take the ranks in the order of the bands. */
struct filler {
    const uint32_t *size;
    uint32_t node;
    uint32_t taken;
    uint32_t *node_of;
};

static void fill_band(struct filler *filler, const struct grid *grid, const struct banding *banding,
                      const uint32_t corner[2], bool is_back)
{
    unsigned across[] = {(banding->along + 1) % GRID_AXES, (banding->along + 2) % GRID_AXES};
    uint32_t strides[] = {stride_of(grid, across[0]), stride_of(grid, across[1]),
                          stride_of(grid, banding->along)};
    uint32_t ends[] = {MIN(corner[0] + banding->widths[0], grid->sizes[across[0]]),
                       MIN(corner[1] + banding->widths[1], grid->sizes[across[1]])};
    uint32_t length = grid->sizes[banding->along];
    for (uint32_t step = 0; step < length; step++)
        for (uint32_t second = corner[1]; second < ends[1]; second++)
            for (uint32_t first = corner[0]; first < ends[0]; first++) {
                if (filler->taken == filler->size[filler->node]) {
                    filler->node++;
                    filler->taken = 0;
                }
                filler->taken++;
                filler->node_of[first * strides[0] + second * strides[1] +
                                (is_back ? length - 1 - step : step) * strides[2]] = filler->node;
            }
}

static void fill_bands(const struct grid *grid, const struct banding *banding,
                       const GArray *node_sizes, uint32_t *node_of)
{
    struct filler filler = {(const uint32_t *)node_sizes->data, .node_of = node_of};
    uint32_t sizes[] = {grid->sizes[(banding->along + 1) % GRID_AXES],
                        grid->sizes[(banding->along + 2) % GRID_AXES]};
    const uint32_t *widths = banding->widths;
    uint32_t in_row = 0;
    while (in_row * widths[0] < sizes[0])
        in_row++;
    for (uint32_t row = 0; row * widths[1] < sizes[1]; row++)
        for (uint32_t band = 0; band < in_row; band++) {
            uint32_t column = row % 2 ? in_row - 1 - band : band;
            fill_band(&filler, grid, banding, (uint32_t[]){column * widths[0], row * widths[1]},
                      (row * in_row + band) % 2);
        }
}

/* Of a wide axis, only the widths that divide it, or are small, are tried. */
static bool is_worth_trying(uint32_t width, uint32_t size)
{
    enum { SMALL = 16 };
    return width <= SMALL || size % width == 0;
}

void grid_place(const struct grid *grid, const struct network *network, const GArray *node_sizes,
                uint32_t *node_of)
{
    uint32_t most = g_array_index(node_sizes, uint32_t, 0);
    struct banding best = {0, {1, 1}};
    uint64_t least = UINT64_MAX;
    for (unsigned along = 0; along < grid->axes; along++) {
        uint32_t sizes[] = {grid->sizes[(along + 1) % GRID_AXES],
                            grid->sizes[(along + 2) % GRID_AXES]};
        for (uint32_t first = 1; first <= MIN(sizes[0], most); first++)
            for (uint32_t second = 1; second <= MIN(sizes[1], most / first); second++) {
                struct banding banding = {along, {first, second}};
                if (!is_worth_trying(first, sizes[0]) || !is_worth_trying(second, sizes[1]))
                    continue;
                fill_bands(grid, &banding, node_sizes, node_of);
                uint64_t cut = network_cut(network, node_of);
                best = cut < least ? banding : best;
                least = MIN(least, cut);
            }
    }
    fill_bands(grid, &best, node_sizes, node_of);
}
