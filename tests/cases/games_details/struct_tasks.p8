; expected from: working through the program
; Each task has its own structs, small and large, in the subs that it calls.
%import coroutines
%import fmt
%zeropage basicsafe

main {
    struct Vec { word x, y }
    struct Log { ubyte[16] marks }

    sub pause() -> ubyte {
        void coroutines.yield()
        return 1
    }

    sub log_of(ubyte mark) -> Log {
        Log log
        log.marks[15] = mark
        return log
    }

    sub last(Log log, ubyte extra) -> ubyte { return log.marks[15] + extra }

    sub work(Vec start, Log given) {
        Vec at = start
        Log own = given
        own.marks[lsb(at.x)] = 7
        void pause()
        fmt.line(at.x + start.y + own.marks[lsb(at.x)] + given.marks[15])
        fmt.line(last(log_of(lsb(at.x)), pause()))
    }

    sub bump(ref ubyte n) { n++ }
    sub advance(ref Vec at) {
        at.x++
        void pause()
        at.x += at.y
    }

    sub through_refs(ubyte n) {
        Vec at = [n, n]
        bump(n)
        advance(at)
        fmt.line(at.x + n)
    }

    sub third() { through_refs(10) }
    sub fourth() { through_refs(20) }
    sub first() { work([1, 100], log_of(10)) }
    sub second() { work([2, 200], log_of(20)) }

    sub start() {
        coroutines.killall()
        void coroutines.add(&first, 0)
        void coroutines.add(&second, 0)
        coroutines.run(0)
        void coroutines.add(&third, 0)
        void coroutines.add(&fourth, 0)
        coroutines.run(0)
    }
}
