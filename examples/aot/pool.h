/* A pool of pthreads for the NAME_run_parallel of any model. It serves one call at a time. */
#ifndef POOL_H
#define POOL_H

#include <pthread.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { POOL_MOST_THREADS = 64 };

typedef void pool_task(void *context, int64_t begin, int64_t end);

struct pool {
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t has_work, is_done;
    pthread_t workers[POOL_MOST_THREADS];
    int worker_count, is_stopping;
    pool_task *task;
    void *context;
    int64_t count, chunk, claimed, finished; /* in iterations */
};

/* `threads` counts the caller, who works too. */
void pool_start(struct pool *pool, int threads);
void pool_stop(struct pool *pool);
void pool_parallel_for(void *pool, pool_task *task, void *context, int64_t count);

#ifdef __cplusplus
}
#endif

#endif
