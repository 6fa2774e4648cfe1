; Text, room, structs and sections.
        .text "Hello, World", 13, 'it''s', "say ""hi"""
        .null "zero"
        .ptext "counted"
        .shift "last"
        .shiftl "left"
        .enc "screen"
        .text "Hello @[]"
        lda #"a"
        .enc "mine"
        .cdef "az", 1
        .cdef "  ", 0
        .edef "{cr}", 13
        .text "ab c{cr}"
        .enc "none"
        .fill 3
        .fill 2, $ea
        .fill 5, [1, 2]
        .byte ?, 1
        .word ?, 2
        .align 16
        .byte 1
        .align 8, $ff
point   .struct
across  .byte ?
down    .word ?
        .endstruct
        .byte point.across, point.down, size(point)
sprite  .struct
kind    .byte \1
speed   .word \2
        .ends
player  .dstruct sprite, 1, 300
        lda player.speed
        .virtual $c000
both    .union
whole   .word ?
        .struct
low     .byte ?
high    .byte ?
        .ends
        .endu
place   .dstruct point
        .endvirtual
        .word place.down, size(both)
        .logical $0300
moved   jmp moved
        .here
        .word moved, *
        .section tables
one     .byte 1
        .send
        lda one
        .section tables
two     .byte 2
        .endsection tables
        .dsection tables
        .binary "data.asm", 2, 4
        .page
        nop
        .endp
        .byte 99
