// A model of the KERNAL's file calls, with one drive, number 8, whose files are kept in memory. Where the real ROM
// would hang, or drop to BASIC, the test fails.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/cpu6502.hpp"

namespace poly8::test {

class DriveModel {
public:
    explicit DriveModel(const std::string& target);

    // If the CPU is at one of these calls, does it and returns from it.
    void step(simulator::Cpu6502& cpu);

private:
    struct Channel {
        std::string name;
        uint8_t secondary = 0;
        size_t position = 0;
        std::string listing;
        uint8_t device = 0;
        bool isLost = false;  // the drive has closed it, and the KERNAL does not know
    };

    bool serve(simulator::Cpu6502& cpu);
    bool servePet(simulator::Cpu6502& cpu);
    bool open();
    void closeDevice(uint8_t device);
    void clearChannels();
    void close(uint8_t number);
    uint8_t take();
    void put(uint8_t value);
    void load(simulator::Cpu6502& cpu);
    void save(simulator::Cpu6502& cpu, bool withAddress);
    void obey(const std::string& order);
    std::string listing() const;

    bool isPet;
    bool isX16;
    std::map<std::string, std::string> files;
    std::vector<uint8_t> table;  // the numbers of the open files, in the KERNAL's order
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
