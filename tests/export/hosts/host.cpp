// Plays each case's script to its exported classifier. The script's format is described in engines.py.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

static std::ifstream script("script.txt");
static std::string held;
static std::deque<std::string> texts;

inline void set(double& field, const std::string& word) {
    const unsigned long long bits = std::stoull(word.substr(1), nullptr, 16);
    std::memcpy(&field, &bits, sizeof field);
}

inline void set(std::string_view& field, const std::string& word) {
    std::string& text = texts.emplace_back();
    for (std::size_t i = 1; i < word.size(); i += 2) text += static_cast<char>(std::stoi(word.substr(i, 2), nullptr, 16));
    field = text;
}

static void show_text(std::string_view text, bool known) {
    std::printf(known ? " x" : " -");
    for (const char byte : text) std::printf("%02x", static_cast<unsigned char>(byte));
}

template <class Verdict>
void show(const Verdict& verdict) {
    std::printf("verdict");
    show_text(verdict.label, true);
    std::printf(" %.17g %d", verdict.score, verdict.provisional);
    show_text(verdict.session, !verdict.session.empty());
    show_text(verdict.segment, !verdict.segment.empty());
    for (const int rule : verdict.rules) std::printf(" %d", rule);
    std::puts("");
}

// Runs until the next case begins.
template <class Classifier, class Event, class Fill>
void play(Fill fill) {
    std::puts("case");
    Classifier player;
    for (std::string line, command; std::getline(script, line);) {
        std::istringstream words(line);
        words >> command;
        if (command == "case") return;
        if (command == "new") player = Classifier();
        if (command == "end") show(player.end_segment());
        if (command == "verdict") show(player.verdict());
        if (command == "save") held = player.state();
        if (command == "damage") held.resize(held.size() - 2);
        if (Classifier restored; command == "restore") {
            if (restored.restore(held)) player = restored;
            else std::puts("refused");
        }
        if (command == "push") {
            Event event;
            for (std::string name, word; words >> name >> word;) fill(event, name, word);
            if (const auto ended = player.push(event)) show(*ended);
            for (std::string& text : texts) text.assign(text.size(), '?');  // The classifier must have its own copy.
            texts.clear();
        }
    }
}

// The lower-case macros of Windows and Unreal.
#define near
#define far
#define small char
#define interface struct
#define min(a, b) no_min
#define max(a, b) no_max
#define check(x) no_check
#define verify(x) no_verify
#define ensure(x) no_ensure
#include "cases.hpp"

int main() {
    std::getline(std::ifstream("saved.txt"), held);
    std::string first;
    std::getline(script, first);
    play_cases();
}
