package report

import (
	"fmt"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// conflict lists the rules that clash, after a sentence that says what they rule out.
func (t *text) conflict(headline string, conflict *model.Conflict) {
	if conflict == nil {
		conflict = &model.Conflict{}
	}
	switch n := len(conflict.Members); {
	case n == 0:
	case conflict.Separate:
		headline += fmt.Sprintf(" None of these %d rules can hold:", n)
	case n == 1:
		headline += " This rule cannot hold:"
	case n == 2:
		headline += " These 2 rules cannot both hold:"
	default:
		headline += fmt.Sprintf(" These %d rules cannot all hold:", n)
	}
	t.heading(red, headline)
	t.culprits(conflict.Members)
	if conflict.Summary != "" {
		t.heading(plain, sentence(conflict.Summary))
	}
	if !conflict.Minimal && !conflict.Separate && len(conflict.Members) > 1 {
		t.heading(faint, "Fewer of them may be enough to clash; a longer --timeout may narrow them down.")
	}
	if n := len(conflict.Remedies); n > 0 {
		t.heading(green, phrase.Agree(n != 1, "This", "Any one of these")+" gives a plan:")
	}
	for _, remedy := range conflict.Remedies {
		t.bullet(remedy.Text)
	}
}

// culprits puts each rule's arithmetic beside it if all fit so, and else below it.
func (t *text) culprits(members []model.Culprit) {
	if len(members) == 0 {
		return
	}
	var beside, below []row
	for _, member := range first(members, mostRows) {
		at, rule, detail := word(cyan, place(member.At, member.ID)), word(bold, member.Text), word(plain, member.Detail)
		beside, below = append(beside, row{at, rule, detail}), append(below, row{at, rule})
		if member.Detail != "" {
			below = append(below, row{{}, word(plain, "("+member.Detail+")")})
		}
	}
	t.gap()
	if spanned(columnWidths(beside)) <= pageWidth+len(indent) {
		t.table(beside, 0)
	} else {
		t.table(below, roomForSentences)
	}
	t.omitted(mostRows, len(members))
}
