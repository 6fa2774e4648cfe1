; Conditions, loops and macros.
mode = 2
        .if mode == 1
        .byte 1
        .elsif mode == 2
        .byte 2
        .if 0
        .byte 3
        .else
        .byte 4
        .endif
        .else
        .byte 5
        .fi
        .ifeq 0
        .byte 6
        .endif
        .ifmi -1
        .byte 7
        .endif
        .switch mode
        .case 1
        .byte 8
        .case 2, 3
        .byte 9
        .default
        .byte 10
        .endswitch
        .for i = 0, i < 4, i += 1
        lda $400 + 40 * i,x
        .next
        .for i := 0, i < 3, i = i + 1
        .byte i
        .endfor
        .for name, weight in [("a", 1), ("b", 2)]
        .text name, weight
        .next
        .for n in range(10)
        .continueif n == 1
        .breakif n == 4
        .byte n
        .next
        .rept 3
-       dex
        bne -
        .next
        .brept 2
again   bne again
        .endrept
count   .var 3
        .while count > 0
        .byte count
count   -= 1
        .endwhile
list    := []
        .for n in range(3)
list    ..= [n * n]
        .next
        .byte list
store   .macro value, where=$d020
        lda #\value
        sta \where
loop    bne loop
        .endm
pair    .macro
        .byte \1, \2
        .byte \@
        .endmacro
words   .segment
        .text \1
        .endsegment
        #store 1
        .store 2, $d021
        store 3
named   #store 4
        jmp named.loop
        #pair 5, 6
        #words "hello"
down    .macro n
        .if \n > 0
        .byte \n
        #down \n - 1
        .endif
        .endm
        #down 3
double  .function value
        .endf value * 2
triple  .sfunction value, value * 3
load    .function value, extra=1
        lda #value + extra
        .endfunction
        .byte double(4), triple(5), double(triple(1))
        load 7
        #load 8, 2
        .with named
        jmp loop
        .endwith
        .comment
        this is not assembled
        .endc
        .cerror mode != 2, "wrong mode"
