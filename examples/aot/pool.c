#include "pool.h"

enum { CHUNKS_PER_THREAD = 4 };

/* Does chunks until none is left to claim. The lock is held before and after. */
static void work(struct pool *pool) {
    while (pool->claimed < pool->count) {
        pool_task *task = pool->task;
        void *context = pool->context;
        int64_t begin = pool->claimed;
        int64_t end = pool->count - begin < pool->chunk ? pool->count : begin + pool->chunk;
        pool->claimed = end;
        pthread_mutex_unlock(&pool->lock);
        task(context, begin, end);
        pthread_mutex_lock(&pool->lock);
        pool->finished += end - begin;
        if (pool->finished == pool->count) pthread_cond_signal(&pool->is_done);
    }
}

static void *worker(void *argument) {
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (work(pool); !pool->is_stopping; work(pool))
        pthread_cond_wait(&pool->has_work, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pool_parallel_for(void *argument, pool_task *task, void *context, int64_t count) {
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->chunk = 1 + count / (CHUNKS_PER_THREAD * (pool->worker_count + 1));
    pool->claimed = pool->finished = 0;
    pthread_cond_broadcast(&pool->has_work);
    work(pool);
    while (pool->finished < count) pthread_cond_wait(&pool->is_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_start(struct pool *pool, int threads) {
    *pool = (struct pool){.worker_count = 0};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->is_done, NULL);
    /* If the system refuses a thread, the others do its share. */
    for (int n = 1; n < threads && n <= POOL_MOST_THREADS; n++)
        if (!pthread_create(&pool->workers[pool->worker_count], NULL, worker, pool))
            pool->worker_count++;
}

void pool_stop(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = 1;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (int n = 0; n < pool->worker_count; n++) pthread_join(pool->workers[n], NULL);
    pthread_cond_destroy(&pool->is_done);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
}
