; The KERNAL's vectors and jump table, as the C64, C128 and X16 have them.
%option no_symbol_prefixing, ignore_unused
%import prog8_commodore

cbm {
    %option merge

    &uword IERROR = $0300
    &uword IMAIN = $0302
    &uword ICRNCH = $0304
    &uword IQPLOP = $0306
    &uword IGONE = $0308
    &uword IEVAL = $030a
    &uword CINV = $0314
    &uword CBINV = $0316
    &uword NMINV = $0318
    &uword IOPEN = $031a
    &uword ICLOSE = $031c
    &uword ICHKIN = $031e
    &uword ICKOUT = $0320
    &uword ICLRCH = $0322
    &uword IBASIN = $0324
    &uword IBSOUT = $0326
    &uword ISTOP = $0328
    &uword IGETIN = $032a
    &uword ICLALL = $032c
    &uword ILOAD = $0330
    &uword ISAVE = $0332

    ; Initializes the screen editor and the video chip.
    extsub $ff81 = CINT() clobbers(A,X,Y)
    ; Initializes the I/O chips.
    extsub $ff84 = IOINIT() clobbers(A,X)
    ; Tests memory and clears the KERNAL's variables.
    extsub $ff87 = RAMTAS() clobbers(A,X,Y)
    ; Restores the default vectors.
    extsub $ff8a = RESTOR() clobbers(A,X,Y)
    ; Copies the vectors to a table if `dir`, or else from it.
    extsub $ff8d = VECTOR(uword userptr @XY, bool dir @Pc) clobbers(A,Y)
    ; Chooses which messages the KERNAL prints.
    extsub $ff90 = SETMSG(ubyte value @A)
    ; Sends a secondary address after LISTEN.
    extsub $ff93 = SECOND(ubyte address @A) clobbers(A)
    ; Sends a secondary address after TALK.
    extsub $ff96 = TKSA(ubyte address @A) clobbers(A)
    ; Reads the bottom of memory if `dir`, or else sets it.
    extsub $ff9c = MEMBOT(uword address @XY, bool dir @Pc) -> uword @XY
    ; Scans the keyboard.
    extsub $ff9f = SCNKEY() clobbers(A,X,Y)
    ; Sets the IEEE bus's timeout flag.
    extsub $ffa2 = SETTMO(ubyte timeout @A)
    ; Reads a byte from the serial bus.
    extsub $ffa5 = ACPTR() -> ubyte @A
    ; Writes a byte to the serial bus.
    extsub $ffa8 = CIOUT(ubyte databyte @A)
    ; Tells the devices on the bus to stop talking.
    extsub $ffab = UNTLK() clobbers(A)
    ; Tells the devices on the bus to stop listening.
    extsub $ffae = UNLSN() clobbers(A)
    ; Tells a device to listen.
    extsub $ffb1 = LISTEN(ubyte device @A) clobbers(A)
    ; Tells a device to talk.
    extsub $ffb4 = TALK(ubyte device @A) clobbers(A)
    ; The status of the last I/O.
    extsub $ffb7 = READST() -> ubyte @A
    ; Sets the logical file, device and secondary address for OPEN, LOAD and SAVE.
    extsub $ffba = SETLFS(ubyte logical @A, ubyte device @X, ubyte secondary @Y)
    ; Sets the file name for OPEN, LOAD and SAVE.
    extsub $ffbd = SETNAM(ubyte namelen @A, str filename @XY)
    ; Opens a logical file; gives an error flag and the error's number.
    extsub $ffc0 = OPEN() clobbers(X,Y) -> bool @Pc, ubyte @A
    ; Closes a logical file.
    extsub $ffc3 = CLOSE(ubyte logical @A) clobbers(A,X,Y)
    ; Makes an open logical file the input; true if that fails.
    extsub $ffc6 = CHKIN(ubyte logical @X) clobbers(A,X) -> bool @Pc
    ; Makes an open logical file the output.
    extsub $ffc9 = CHKOUT(ubyte logical @X) clobbers(A,X)
    ; Loads or verifies a file; gives an error flag, the error's number and the end address.
    extsub $ffd5 = LOAD(ubyte verify @A, uword address @XY) -> bool @Pc, ubyte @A, uword @XY
    ; Sets the jiffy clock.
    extsub $ffdb = SETTIM(ubyte low @A, ubyte middle @X, ubyte high @Y)
    ; The jiffy clock, low byte first.
    extsub $ffde = RDTIM() -> ubyte @A, ubyte @X, ubyte @Y
    ; Whether the STOP key is down, and the state of its keyboard row.
    extsub $ffe1 = STOP() clobbers(X) -> bool @Pz, ubyte @A
    ; Whether the STOP key is down.
    extsub $ffe1 = STOP2() clobbers(A,X) -> bool @Pz
    ; Reads the cursor's column and row if `dir`, or else sets them.
    extsub $fff0 = PLOT(ubyte col @Y, ubyte row @X, bool dir @Pc) clobbers(A) -> ubyte @Y, ubyte @X
    ; The address of the I/O chips.
    extsub $fff3 = IOBASE() -> uword @XY
}
