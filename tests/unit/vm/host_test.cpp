// The VM's view of the host: its characters and its files.
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "support/host/latin9.hpp"
#include "vm/disk.hpp"

using namespace poly8;
namespace fs = std::filesystem;

TEST_CASE("the VM's characters are ISO 8859-15") {
    CHECK(latin9ToUtf8(0xa4) == "€");
    CHECK(utf8ToLatin9("é€") == "\xe9\xa4");
}

TEST_CASE("files stay inside the VM's folder") {
    const fs::path outside = fs::temp_directory_path() / ("poly8-disk-" + std::to_string(getpid()));
    fs::create_directories(outside / "root/inner");
    fs::create_directory_symlink(outside, outside / "root/up");
    fs::create_symlink(outside / "made", outside / "root/dangling");
    vm::Disk disk(outside / "root");
    for (const std::string name : {"../made", "inner/../../made", "up/made", "dangling", "missing/../up/made"})
        CHECK_FALSE(disk.open(0, name, vm::Disk::Mode::Write));
    CHECK_FALSE(fs::exists(outside / "made"));
    CHECK_FALSE(disk.changeFolder(".."));

    CHECK(disk.changeFolder("inner"));
    CHECK(disk.currentFolder() == "/inner");
    CHECK(disk.open(0, "/top", vm::Disk::Mode::Write));
    CHECK(fs::exists(outside / "root/top"));
    fs::remove_all(outside);
}
