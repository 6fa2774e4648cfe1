; targets: c64
; The vector is the number of a block's address. From there the way leads through a jump table and into another bank.
%import conv
%import referee

main {
    extsub $4100 = play() clobbers(A,X,Y)

    sub tick() {
        play()
    }

    sub work(uword n) {
        referee.expect(conv.str2uword(conv.str_uw(n)) == n)
    }

    sub far() {
        work(12345)
        referee.ran()
    }

    sub start() {
        sys.set_irqd()
        cbm.CINV = $4000
        sys.clear_irqd()
        for uword n in 1 to 300
            work(n)
        referee.report()
    }
}

entry $4000 {
    %asm {{
        jsr  p8b_main.p8s_tick
        jmp  $ea31
    }}
}

music $4100 {
    %jmptable (music.play)

    sub play() {
        void callfar(6, &main.far, 0)
    }
}
