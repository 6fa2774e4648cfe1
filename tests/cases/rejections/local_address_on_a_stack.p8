; targets: c64
%import buffers
main {
    sub count(ubyte n) reentrant {
        ubyte total = 1
        uword outer = ~smallstack.pop_w()
        if n != 0 {
            smallstack.push_w(~&total)
            count(n - 1)        ; error: total
        }
        @(outer) += total
    }
    sub start() { count(3) }
}
