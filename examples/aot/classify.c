/* Draws a cross, and has the example model name it, first on one thread and then on four.
 *
 *   tfopt-compile examples/shapes.pb --batch 1 -o build/shapes
 *   cc -Ibuild examples/aot/classify.c examples/aot/pool.c build/shapes.o -pthread -o classify
 */
#include <stdio.h>
#include <stdlib.h>

#include "pool.h"
#include "shapes.h"

enum { SIDE = 24 };

static char arena[shapes_ARENA_BYTES] __attribute__((aligned(64)));
static float image[shapes_INPUT0_SIZE], probabilities[shapes_OUTPUT0_SIZE];

static void report(int code) {
    static const char *const names[] = {"disc", "square", "triangle", "cross"};
    int best = 0;
    if (code) {
        fprintf(stderr, "%s\n", shapes_error(code));
        exit(1);
    }
    for (int n = 1; n < shapes_OUTPUT0_SIZE; n++)
        if (probabilities[n] > probabilities[best]) best = n;
    printf("%s %.3f\n", names[best], probabilities[best]);
}

int main(void) {
    for (int along = 5; along < 19; along++)
        for (int across = 10; across < 14; across++)
            image[along * SIDE + across] = image[across * SIDE + along] = 1;

    report(shapes_run(arena, image, probabilities));

    struct pool pool;
    pool_start(&pool, 4);
    report(shapes_run_parallel(pool_parallel_for, &pool, arena, image, probabilities));
    pool_stop(&pool);
    return 0;
}
