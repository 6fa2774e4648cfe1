; The 16C550 serial ports of the X16's network card, and the ZiModem behind one of them. Texts are ISO.
; A routine that reads waits until the other side has sent enough.
%encoding iso
%option ignore_unused
%import conv
%import strings

serial {
    const ubyte REG_TXRX_BUFFER = 0
    const ubyte REG_DIVISOR_LATCH_LOW = 0
    const ubyte REG_DIVISOR_LATCH_HI = 1
    const ubyte REG_INTERRUPT_ENABLE = 1
    const ubyte REG_INTERRUPT_IDENT = 2
    const ubyte REG_FIFO_CONTROL = 2
    const ubyte REG_LINE_CONTROL = 3
    const ubyte REG_MODEM_CONTROL = 4
    const ubyte REG_LINE_STATUS = 5
    const ubyte REG_MODEM_STATUS = 6
    const ubyte REG_SCRATCH = 7

    ; Divisors of 921600
    enum BAUD { B921600 = 1, B460800 = 2, B230400 = 4, B115200 = 8, B57600 = 16, B38400 = 24, B28800 = 32, B19200 = 48,
        B14400 = 64, B9600 = 96, B4800 = 192, B2400 = 384, B1200 = 768, B600 = 1536, B300 = 3072 }

    ; Bits of the line status
    enum LSR { DR = 1, OE = 2, PE = 4, FE = 8, BI = 16, THRE = 32, TEMT = 64, RCVR = 128 }

    private uword modem
    private ubyte[82] answer

    ; The addresses of the first two serial ports in the expansion slots; 0 for each that is missing.
    sub detect_uarts() -> uword, uword {
        uword first = 0
        for port in $9f60 to $9ff8 step 8 {
            if is_uart(port) {
                if first != 0
                    return first, port
                first = port
            }
        }
        return first, 0
    }

    ; A 16C550 has only four bits to enable interrupts, and six to control a modem.
    private sub is_uart(uword port) -> bool {
        if lsb(port) & $f0 == $b0           ; the emulator's own registers
            return false
        sys.irqsafe_set_irqd()
        bool found = kept_bits(port + REG_INTERRUPT_ENABLE, $f0) < $10 and kept_bits(port + REG_MODEM_CONTROL, $ff) == $3f
        sys.irqsafe_clear_irqd()
        return found
    }

    private sub kept_bits(uword register, ubyte bits) -> ubyte {
        @(register) = bits
        bits = @(register)
        @(register) = 0
        return bits
    }

    ; The speed that a divisor of BAUD gives, in decimal, or else "unknown".
    sub get_baud_string(uword baud) -> str {
        uword[15] divisors = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 192, 384, 768, 1536, 3072]
        str[15] speeds = ["921600", "460800", "230400", "115200", "57600", "38400", "28800", "19200", "14400", "9600",
                          "4800", "2400", "1200", "600", "300"]
        for index in 0 to len(divisors) - 1 {
            if divisors[index] == baud
                return speeds[index]
        }
        return petscii:"unknown"
    }

    ; Sets a port to 8 bits without parity, with its buffers and flow control on. The divisor is one of BAUD.
    sub initialize_uart(uword uart_addr, uword baud_divisor) {
        uart_addr[REG_LINE_CONTROL] = $80
        uart_addr[REG_DIVISOR_LATCH_HI] = msb(baud_divisor)
        uart_addr[REG_DIVISOR_LATCH_LOW] = lsb(baud_divisor)
        uart_addr[REG_LINE_CONTROL] = $03
        uart_addr[REG_FIFO_CONTROL] = $87
        uart_addr[REG_MODEM_CONTROL] = $27
        uart_addr[REG_INTERRUPT_ENABLE] = 0
    }

    ; Sends a string.
    sub write(uword uart_addr, str data) {
        while @(data) != 0 {
            while uart_addr[REG_LINE_STATUS] & LSR::THRE == 0 {
            }
            @(uart_addr) = @(data)
            data++
        }
    }

    private sub receive(uword port) -> ubyte {
        while port[REG_LINE_STATUS] & LSR::DR == 0 {
        }
        return @(port)
    }

    ; How much of `match` the input ends with, after a character that does not continue the `matched` before it.
    private sub fall_back(str match, ubyte matched, ubyte character) -> ubyte {
        ubyte shorter = matched
        while shorter != 0 {
            shorter--
            if match[shorter] == character and sys.memcmp(match, match + (matched - shorter), shorter) == 0
                return shorter + 1
        }
        return 0
    }

    ; Reads up to and including `match`, or `max_size` bytes, and gives their number.
    sub read_until(uword uart_addr, str match, ^^ubyte buffer @capacity(max_size), uword max_size) -> uword {
        uword first = buffer
        uword end = first + max_size
        ubyte matched = 0
        while match[matched] != 0 and buffer != end {
            while uart_addr[REG_LINE_STATUS] & LSR::DR == 0 {
            }
            ubyte character = @(uart_addr)
            @(buffer) = character
            buffer++
            if character == match[matched]
                matched++
            else if matched != 0
                matched = fall_back(match, matched, character)
        }
        return buffer as uword - first
    }

    ; Skips the input up to and including `match`.
    sub discard_until(uword uart_addr, str match) {
        ubyte matched = 0
        while match[matched] != 0 {
            while uart_addr[REG_LINE_STATUS] & LSR::DR == 0 {
            }
            ubyte character = @(uart_addr)
            if character == match[matched]
                matched++
            else if matched != 0
                matched = fall_back(match, matched, character)
        }
    }

    ; Sets up the modem on a port, with no echo, answers in words, downloads as bytes and flow control by wire. It does
    ; nothing for port 0.
    sub zi_initialize(uword uart_addr, uword baud_divisor) {
        modem = uart_addr
        if modem == 0
            return
        initialize_uart(modem, baud_divisor)
        sys.wait(5)
        interrupt()
        order("ate0q0v1x1f0r1s45=3&p0&k3")
    }

    ; Control-C ends whatever the modem is doing.
    private sub interrupt() {
        write(modem, "\x03")
        sys.wait(10)
    }

    ; Resets the modem.
    sub zi_reset() {
        interrupt()
        order("atz")
    }

    ; Sends a line to the modem.
    sub zi_write_cmd(str command) {
        write(modem, command)
        write(modem, "\x0d\x0a")
    }

    private sub order(str command) {
        zi_write_cmd(command)
        zi_end_get_file()
    }

    ; Reads the next line that is not empty into `answer`, and gives its length.
    private sub read_answer() -> ubyte {
        ubyte length = 0
        repeat {
            ubyte character = receive(modem)
            if character == 10 and length != 0
                break
            if character >= ' ' and length != len(answer) - 1 {
                answer[length] = character
                length++
            }
        }
        answer[length] = 0
        return length
    }

    ; The modem answers "[ 0 size checksum ]", or "ERROR".
    private sub request(str url) -> bool {
        write(modem, "at&g\"")
        write(modem, url)
        zi_write_cmd("\"")
        void read_answer()
        return answer[0] == '['
    }

    ; Starts a download and gives its size, or 0 if it fails.
    sub zi_start_get_file(str filename) -> long {
        return if request(filename) then conv.str2long(&answer + 4) else 0
    }

    ; Reads the next part of a download and gives its size, 0 at the end.
    sub zi_get_file_chunk(^^ubyte buffer @capacity(buffer_size), uword buffer_size, long remaining_file_size) -> uword {
        if remaining_file_size < buffer_size
            buffer_size = lsw(remaining_file_size)
        uword port = modem
        repeat buffer_size {
            while port[REG_LINE_STATUS] & LSR::DR == 0 {
            }
            @(buffer) = @(port)
            buffer++
        }
        return buffer_size
    }

    ; Skips the modem's "OK" after a download that zi_start_get_file began.
    sub zi_end_get_file() {
        discard_until(modem, "OK\x0d\x0a")
    }

    ; Starts a download that comes as lines of hexadecimal digits, as do all until zi_initialize; false if it fails.
    sub zi_start_get_file_hexmode(str filename) -> bool {
        order("ats45=1")
        return request(filename)
    }

    ; Reads the next line of such a download into a buffer of at least 40 bytes, and gives their number, 0 at the end.
    sub zi_get_file_chunk_hexmode(^^ubyte buffer @capacity(buffer_size), uword buffer_size) -> uword {
        ubyte count = read_answer() / 2
        if answer == "OK" or answer == "ERROR" or count == 0
            return 0
        if count > buffer_size
            count = lsb(buffer_size)
        ubyte index = 0
        while index != count {
            buffer[index] = digit(answer[index * 2]) << 4 | digit(answer[index * 2 + 1])
            index++
        }
        return count
    }

    private sub digit(ubyte character) -> ubyte {
        return (if character > '9' then character + 9 else character) & 15
    }

    ; The modem's IP address.
    sub zi_get_ip_address() -> str {
        zi_write_cmd("ati2")
        void read_answer()
        zi_end_get_file()
        return answer
    }
}
