; expected from: Prog8 5b890ac5, run on the X16
; The supervisor is not asked about the very first turn.
%zeropage basicsafe
%import textio
%import coroutines

main {
    sub task() {
        txt.print("a")
        void coroutines.yield()
        txt.print("b")
    }

    sub supervisor() -> bool {
        txt.print_ub(coroutines.current())
        return true
    }

    sub start() {
        void coroutines.add(&task, 0)
        void coroutines.add(&task, 0)
        coroutines.run(&supervisor)
        txt.nl()
    }
}
