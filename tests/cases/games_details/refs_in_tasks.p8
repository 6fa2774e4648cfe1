; expected from: working through the program
; Two tasks run one sub, which lends its locals to helpers that yield. Each task's helper sees that task's values.
%import coroutines
%import fmt
%zeropage basicsafe

main {
    struct Log {
        ubyte count
        ubyte[3] marks
    }

    sub pause() { void coroutines.yield() }

    sub wait(ref ubyte timer, ref uword waited) {
        while timer != 0 {
            pause()
            timer--
            waited += 100
        }
    }

    sub note(ref Log log, ubyte mark) {
        log.marks[log.count] = mark
        uword waited
        ubyte timer = 1
        wait(timer, waited)
        advance(log.count)
    }

    sub advance(ref ubyte n) {
        void coroutines.yield()
        n++
    }

    sub doubled(T[] values) generic(T) {
        for ref value in values {
            pause()
            value *= 2
        }
    }

    sub plain(ubyte frames) {
        uword waited = frames
        wait(frames, waited)
        pause()
        results[lsb(waited) & 1] = waited + frames
    }

    sub logged(T first) generic(T) {
        Log log
        note(log, first)
        pause()
        note(log, first + 1)
        doubled(log.marks)
        results[2 + (first & 1)] = (log.count as uword) * 1000 + log.marks[0] + log.marks[1]
    }

    uword[4] results

    sub one() {
        plain(2)
        logged(10)
    }

    sub other() {
        plain(3)
        logged(21)
    }

    ubyte started
    sub twice() reentrant {
        started++
        ubyte frames = started
        uword waited = started
        wait(frames, waited)
        fmt.line(waited)
    }

    sub start() {
        coroutines.killall()
        void coroutines.add(&one, 0)
        void coroutines.add(&other, 0)
        repeat 2  void coroutines.add(&twice, 0)
        coroutines.run(0)
        for result in results  fmt.line(result)
    }
}
