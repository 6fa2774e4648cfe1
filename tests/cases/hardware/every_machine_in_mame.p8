; targets: nes megadrive c64-crt c64-mame
; The runner itself: it sees output that comes late, on each machine that it boots.
%import textio

main {
    sub start() {
        txt.print("Early 1\n")
        sys.wait(20)
        txt.print("late")
    }
}

; expected from: working through the program
