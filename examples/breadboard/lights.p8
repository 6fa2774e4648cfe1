; Runs a light to and fro along eight LEDs on the VIA's port B, and reports each round on the serial port.
;
;     poly8 build lights.p8 --target breadboard.properties
%import textio

main {
    &ubyte VIA_PORT_B = $6000
    &ubyte VIA_DIRECTION_B = $6002
    &ubyte ACIA_COMMAND = $5002
    &ubyte ACIA_CONTROL = $5003

    sub start() {
        VIA_DIRECTION_B = $ff
        ACIA_CONTROL = $1f          ; 19200 baud, 8 bits, 1 stop bit
        ACIA_COMMAND = $0b          ; no parity, no interrupts
        txt.print("Hello from a breadboard\n")
        for round in 1 to 3 {
            for place in 0 to 13 {
                VIA_PORT_B = 1 << (if place < 8 then place else 14 - place)
                pause(5000)
            }
            txt.print("round ")
            txt.print_ub(round)
            txt.nl()
        }
        VIA_PORT_B = 0
    }

    ; Reading a port keeps the loop from being optimized away.
    sub pause(uword turns) {
        repeat turns
            cx16.r0L = VIA_DIRECTION_B
    }
}

txt {
    %option merge

    &ubyte ACIA_DATA = $5000

    ; The W65C51N cannot tell when it has sent a byte, so this waits for as long as one takes at 1 MHz.
    sub chrout(ubyte char) {
        ACIA_DATA = char
        main.pause(60)
    }
}
