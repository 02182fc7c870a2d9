// Splits a timed task into orders and vehicles, by how its steps use its atoms and numbers.
//
// An *order* is what one vehicle does once: a visit, or a pickup and a later delivery. It shows as
// atoms that steps turn one way and never back, and that the goal or a reward asks for. Whatever
// else steps read and change falls into groups that no step joins, and each group is a *vehicle*.
// Vehicles may also share locks, capacities and berths, such as chargers or docks, and budgets.
#pragma once

#include "timed/structure.h"

namespace sofai::routing {

using OrderId = std::uint32_t;
using VehicleId = std::uint32_t;

// A step with neither a vehicle nor an order is never taken.
struct StepRole {
  VehicleId vehicle = kNone;  // without one, it declines its order
  OrderId order = kNone;      // without one, it is a move
  bool is_pickup = false;
  bool may_queue = false;  // for something that is shared
};

struct ItemRole {
  enum Kind : std::uint8_t {
    kOutside,  // no step changes it, or nothing but the metric reads it
    kOfOrder,
    kAboard,  // an order's pickup adds it, and its delivery needs it
    kOfVehicle,
    kShared,  // several vehicles borrow it, or use it up
  };

  Kind kind = kOutside;
  std::uint32_t owner = kNone;  // an order or a vehicle
};

struct Roles {
  struct Order {
    bool is_required;
    bool has_pickup = false;
  };

  struct Vehicle {
    std::vector<TimedStepId> steps;
    std::vector<FactId> atoms, goals;
    std::vector<VariableId> loads;
  };

  std::vector<StepRole> steps;
  std::vector<ItemRole> items;
  std::vector<Order> orders;
  std::vector<Vehicle> vehicles;
};

// Nothing if the task has no orders, or a goal that is not about one order or one vehicle.
// `weights` has, by variable, what one more of it adds to the cost.
std::optional<Roles> find_roles(const TimedTask& task, const Structure& structure,
                                Span<double> weights, Deadline& deadline);

}  // namespace sofai::routing
