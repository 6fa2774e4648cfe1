; targets: board
; A field, a memory-mapped word, a word that assembly writes, and an array that gets 256 stores are all read whole.
%import referee

main {
    struct Player {
        uword x
    }
    ^^Player player = [$00ff]
    &uword mapped = $0334
    uword named = $00ff
    uword[128] table
    ubyte @shared which = 5

    asmsub flip() clobbers(A) {
        %asm {{
            lda  p8b_main.p8v_named
            eor  #255
            sta  p8b_main.p8v_named
            eor  #255
            sta  p8b_main.p8v_named+1
            rts
        }}
    }

    sub handler() {
        player.x ^= $ffff
        mapped ^= $ffff
        flip()
        for ubyte index in 0 to 127
            table[index] = mapped
        referee.ran()
    }

    sub check(uword value) {
        referee.expect(value == $00ff or value == $ff00)
    }

    sub start() {
        table[which] = mapped = $00ff
        sys.set_irq(&handler)
        repeat 1000 {
            check(player.x)
            check(mapped)
            check(named)
            check(table[which])
        }
        referee.report()
    }
}
