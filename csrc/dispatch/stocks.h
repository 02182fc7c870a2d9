// A *stock* is a number that steps only raise and lower by constants, and only compare with
// constants: parts in a buffer, or beds that one step takes and another gives back. Steps need not
// use it in the order in which they were planned. One may go ahead of others for as long as the
// level suits them all, as with a reservoir in constraint-based scheduling (Laborie, 2003).
#pragma once

#include "timed/structure.h"

namespace sofai::dispatch {

// What a step's start or its end does with a stock.
struct StockUse {
  bool allows(double level) const { return level >= least && level <= most; }

  ItemId item;
  bool is_at_end;
  double change = 0;
  double least = -Deadline::kNever, most = Deadline::kNever;  // of the level before
};

struct Stocks {
  Stocks(const TimedTask& task, const Structure& structure, Deadline& deadline);

  Buffer<bool> is_stock, can_rise, can_fall;  // by item
  Rows<StockUse> uses;                        // by step
};

// The uses of one stock in a plan, in order of time.
class Ledger {
 public:
  void add(const StockUse& use, double time, std::uint32_t move);
  // Takes out the one use of that move that is latest in time.
  void remove(std::uint32_t move);
  // The first time from `from` on such that a further use suits then and at any later time. `level`
  // is the stock's after all that it has.
  double first_time_for(const StockUse& use, double level, double from, Deadline& deadline) const;

 private:
  struct Entry {
    const StockUse* use;
    double time;
    std::uint32_t move;
  };

  std::vector<Entry> entries_;
};

}  // namespace sofai::dispatch
