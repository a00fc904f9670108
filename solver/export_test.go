package solver

import (
	"context"

	"github.com/berth-planner/berth/internal/roster"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/solver/internal/portfolio"
)

// SolveBriefly gives the portfolio a few turns, and explains no conflict.
func SolveBriefly(ctx context.Context, problem *model.Problem, objectives []model.Objective) *model.Outcome {
	return solve(ctx, roster.New(problem, nil), portfolio.Options{Objectives: objectives, Effort: 4 * portfolio.KiloWork}, statusOnly)
}
