// A model of the KERNAL's file calls, with one drive whose files are kept in memory.
#pragma once

#include <map>
#include <string>

#include "vm/cpu6502.hpp"

namespace poly8::test {

class DriveModel {
public:
    // If the CPU is at one of these calls, does it and returns from it.
    void step(vm::Cpu6502& cpu);

private:
    struct Channel {
        std::string name;
        uint8_t secondary = 0;
        size_t position = 0;
        std::string listing;
    };

    bool serve(vm::Cpu6502& cpu);
    void open();
    void close(uint8_t number);
    uint8_t take();
    void put(uint8_t value);
    void load(vm::Cpu6502& cpu);
    void save(vm::Cpu6502& cpu, bool withAddress);
    void obey(const std::string& order);
    std::string listing() const;

    std::map<std::string, std::string> files;
    std::map<uint8_t, Channel> channels;
    Channel next;  // from SETNAM and SETLFS
    uint8_t nextNumber = 0;
    uint8_t input = 0;  // 0 is the console
    uint8_t output = 0;
    uint8_t status = 0;
    std::string command;
    std::string message = "00, OK,00,00\r";
};

}  // namespace poly8::test
