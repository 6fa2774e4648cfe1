; targets: virtual c64
; One helper leaves the address in a virtual register, and another keeps it where the inner call finds it.
main {
    uword kept

    sub start() { walk(1) }
    sub pass(uword address) { cx16.r5 = address }
    sub keep() { kept = cx16.r5 }

    sub walk(ubyte depth) reentrant {
        ubyte mine = depth + 10
        if depth == 0 {
            @(kept) = 99
            return
        }
        pass(&mine)
        keep()
        walk(depth - 1)     ; error: mine
    }
}
