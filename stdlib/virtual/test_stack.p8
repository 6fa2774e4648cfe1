; A check for calls that never returned.
%option ignore_unused
%import textio
%import prog8_host

test_stack {
    ; Prints the number of calls in progress on a line of its own, to compare between two calls.
    sub test() {
        txt.print("\nsp=")
        txt.print_uw(prog8_host.call_depth())
        txt.nl()
    }
}
