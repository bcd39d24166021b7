; The thread pool, in LLVM IR so that it needs no C compiler.
;
; A job is a range of iterations, cut into eight chunks per thread. Each thread has a seat that
; counts its unclaimed chunks. It works through its own, which keeps the same rows in the same
; core's cache from one kernel to the next, and then helps itself to the others'. The caller takes
; seat 0, so a job finishes even if no worker ever wakes. A thread reads the job only after it has
; claimed a chunk, and the job cannot end before that chunk is reported done.

; unclaimed chunks, asleep, pthread_mutex_t, pthread_cond_t; padded to whole cache lines
%seat = type { i64, i64, [8 x i64], [22 x i64] }
; task, context, iterations, threads
%job = type { ptr, ptr, i64, i64 }

@seats = internal global [256 x %seat] zeroinitializer, align 128
@job = internal global %job zeroinitializer, align 128
@unfinished = internal global i64 0, align 128
@busy = internal global i64 0, align 128
@workers = internal global i64 0, align 8

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_mutex_init(ptr, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_cond_init(ptr, ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_cond_signal(ptr)
declare i32 @sched_yield()

; Run task(context, begin, end) over [0, iterations) on as many threads as *team says.
define void @tfopt_parallel_for(ptr %team, ptr %task, ptr %context, i64 %iterations) {
entry:
  %threads = load i64, ptr %team
  %several = icmp sgt i64 %threads, 1
  br i1 %several, label %acquire, label %alone
acquire:
  %taken = atomicrmw xchg ptr @busy, i64 1 acquire
  %free = icmp eq i64 %taken, 0
  br i1 %free, label %publish, label %alone
alone:  ; also when another caller has the pool
  call void %task(ptr %context, i64 0, i64 %iterations)
  ret void
publish:
  call void @hire(i64 %threads)
  %job.0 = insertvalue %job poison, ptr %task, 0
  %job.1 = insertvalue %job %job.0, ptr %context, 1
  %job.2 = insertvalue %job %job.1, i64 %iterations, 2
  %job.3 = insertvalue %job %job.2, i64 %threads, 3
  store %job %job.3, ptr @job
  %chunks = mul i64 %threads, 8
  store atomic i64 %chunks, ptr @unfinished monotonic, align 8
  br label %deal
deal:
  %id = phi i64 [ 0, %publish ], [ %next, %deal ]
  call void @offer(i64 %id)
  %next = add i64 %id, 1
  %more = icmp slt i64 %next, %threads
  br i1 %more, label %deal, label %join
join:
  call void @work(i64 0)
  br label %wait
wait:
  %spins = phi i64 [ 0, %join ], [ %spun, %linger ]
  %left = load atomic i64, ptr @unfinished acquire, align 8
  %finished = icmp eq i64 %left, 0
  br i1 %finished, label %release, label %linger
linger:
  %spun = call i64 @spin(i64 %spins)
  br label %wait
release:
  store atomic i64 0, ptr @busy release, align 8
  ret void
}

; Forget the workers. A child of fork() has none of them.
define void @tfopt_reset_pool() {
  store i64 0, ptr @busy
  store i64 0, ptr @workers
  call void @llvm.memset.p0.i64(ptr @seats, i8 0, i64 65536, i1 false)
  ret void
}

; Start workers until seats 1 to threads-1 have one. If the system refuses a thread, the others
; take that seat's chunks.
define internal void @hire(i64 %threads) {
entry:
  %handle = alloca ptr
  br label %check
check:
  %hired = load i64, ptr @workers
  %id = add i64 %hired, 1
  %short = icmp slt i64 %id, %threads
  br i1 %short, label %start, label %done
start:
  %mutex = getelementptr %seat, ptr @seats, i64 %id, i32 2
  %wakeup = getelementptr %seat, ptr @seats, i64 %id, i32 3
  call i32 @pthread_mutex_init(ptr %mutex, ptr null)
  call i32 @pthread_cond_init(ptr %wakeup, ptr null)
  %argument = inttoptr i64 %id to ptr
  call i32 @pthread_create(ptr %handle, ptr null, ptr @worker, ptr %argument)
  store i64 %id, ptr @workers
  br label %check
done:
  ret void
}

; Put a seat's chunks on it, and wake its worker if it sleeps.
define internal void @offer(i64 %id) {
entry:
  %unclaimed = getelementptr %seat, ptr @seats, i64 %id, i32 0
  %asleep = getelementptr %seat, ptr @seats, i64 %id, i32 1
  store atomic i64 8, ptr %unclaimed seq_cst, align 8
  %flag = load atomic i64, ptr %asleep seq_cst, align 8
  %awake = icmp eq i64 %flag, 0
  br i1 %awake, label %done, label %wake
wake:
  %mutex = getelementptr %seat, ptr @seats, i64 %id, i32 2
  %wakeup = getelementptr %seat, ptr @seats, i64 %id, i32 3
  call i32 @pthread_mutex_lock(ptr %mutex)
  call i32 @pthread_cond_signal(ptr %wakeup)
  call i32 @pthread_mutex_unlock(ptr %mutex)
  br label %done
done:
  ret void
}

; Run the chunks of seat `id`. Returns how many this thread got.
define internal i64 @drain(i64 %id) {
entry:
  %unclaimed = getelementptr %seat, ptr @seats, i64 %id, i32 0
  br label %look
look:
  %ran = phi i64 [ 0, %entry ], [ %ran, %claim ], [ %ran.more, %run ]
  %left = load atomic i64, ptr %unclaimed monotonic, align 8
  %empty = icmp eq i64 %left, 0
  br i1 %empty, label %done, label %claim
claim:
  %fewer = sub i64 %left, 1
  %attempt = cmpxchg ptr %unclaimed, i64 %left, i64 %fewer acquire monotonic
  %won = extractvalue { i64, i1 } %attempt, 1
  br i1 %won, label %run, label %look
run:
  %job = load %job, ptr @job
  %task = extractvalue %job %job, 0
  %context = extractvalue %job %job, 1
  %iterations = extractvalue %job %job, 2
  %threads = extractvalue %job %job, 3
  %chunks = mul i64 %threads, 8
  %first = mul i64 %id, 8
  %last = add i64 %first, 8
  %chunk = sub i64 %last, %left
  %begin.scaled = mul i64 %chunk, %iterations
  %end.scaled = add i64 %begin.scaled, %iterations
  %begin = udiv i64 %begin.scaled, %chunks
  %end = udiv i64 %end.scaled, %chunks
  call void %task(ptr %context, i64 %begin, i64 %end)
  %ran.more = add i64 %ran, 1
  br label %look
done:
  ret i64 %ran
}

; Drain this thread's seat and then everyone else's, and report the chunks done.
define internal void @work(i64 %self) {
entry:
  %own = call i64 @drain(i64 %self)
  %threads.at = getelementptr %job, ptr @job, i64 0, i32 3
  %threads = load atomic i64, ptr %threads.at monotonic, align 8
  br label %help
help:
  %step = phi i64 [ 1, %entry ], [ %next, %help ]
  %ran = phi i64 [ %own, %entry ], [ %total, %help ]
  %ahead = add i64 %self, %step
  %other = urem i64 %ahead, %threads
  %helped = call i64 @drain(i64 %other)
  %total = add i64 %ran, %helped
  %next = add i64 %step, 1
  %more = icmp slt i64 %next, %threads
  br i1 %more, label %help, label %report
report:
  atomicrmw sub ptr @unfinished, i64 %total release
  ret void
}

; Spin for about a millisecond after a job, since the next kernel usually follows at once; then sleep.
define internal ptr @worker(ptr %argument) {
entry:
  %id = ptrtoint ptr %argument to i64
  %unclaimed = getelementptr %seat, ptr @seats, i64 %id, i32 0
  %asleep = getelementptr %seat, ptr @seats, i64 %id, i32 1
  %mutex = getelementptr %seat, ptr @seats, i64 %id, i32 2
  %wakeup = getelementptr %seat, ptr @seats, i64 %id, i32 3
  br label %watch
watch:
  %spins = phi i64 [ 0, %entry ], [ 0, %serve ], [ %spun, %idle ], [ 0, %rise ]
  %left = load atomic i64, ptr %unclaimed acquire, align 8
  %empty = icmp eq i64 %left, 0
  br i1 %empty, label %idle, label %serve
serve:
  call void @work(i64 %id)
  br label %watch
idle:
  %spun = call i64 @spin(i64 %spins)
  %patient = icmp ult i64 %spun, 32768
  br i1 %patient, label %watch, label %retire
retire:
  call i32 @pthread_mutex_lock(ptr %mutex)
  store atomic i64 1, ptr %asleep seq_cst, align 8
  %late = load atomic i64, ptr %unclaimed seq_cst, align 8
  %quiet = icmp eq i64 %late, 0
  br i1 %quiet, label %sleep, label %rise
sleep:
  call i32 @pthread_cond_wait(ptr %wakeup, ptr %mutex)
  br label %rise
rise:
  store atomic i64 0, ptr %asleep monotonic, align 8
  call i32 @pthread_mutex_unlock(ptr %mutex)
  br label %watch
}

; One turn of a wait loop. Now and then it yields, in case the awaited thread needs this core.
define internal i64 @spin(i64 %spins) {
entry:
  $pause
  %spun = add i64 %spins, 1
  %phase = and i64 %spun, 1023
  %due = icmp eq i64 %phase, 0
  br i1 %due, label %yield, label %done
yield:
  call i32 @sched_yield()
  br label %done
done:
  ret i64 %spun
}
