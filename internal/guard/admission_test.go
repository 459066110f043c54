package guard

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
)

// agentWith reads words such as key1, token2 and revoked. A key's digit is the hour in which it was made, and the witness is of hour 5.
func agentWith(words string) *moor.Agent {
	agent := &moor.Agent{ObjectMeta: metav1.ObjectMeta{Name: "one"}}
	for word := range strings.FieldsSeq(words) {
		switch {
		case word == "revoked":
			agent.Status.State = moor.AgentRevoked
		case word == "new":
			agent.CreationTimestamp.Time = noon.Add(9 * time.Hour)
		case strings.HasPrefix(word, "token"):
			agent.Status.Enrolment = &moor.AgentEnrolment{Digest: word}
		default:
			agent.Status.Key = &moor.AgentKey{Public: []byte(word), Since: metav1.NewTime(noon.Add(time.Duration(word[3]-'0') * time.Hour))}
		}
	}
	return agent
}

func TestReadmit(t *testing.T) {
	for _, c := range []struct{ witnessed, restored, want, said string }{
		{"key1", "key1", "key1", ""},
		{"token1", "token1", "token1", ""},
		{"revoked", "revoked", "revoked", ""},
		{"revoked", "key1", "revoked", "had been revoked"},
		{"revoked", "token1", "revoked", "had been revoked"},
		{"token2", "key1", "revoked", "had been revoked"},
		{"absent", "key1", "revoked", "had been removed"},
		{"absent", "new key9", "key9", ""},
		{"key1", "token1", "key1", "void"},
		{"token2", "token1", "", "void"},
		{"key2", "key1", "key2", "later key"},
		{"key2", "key9", "key9", ""},
		{"token1", "key9", "key9", ""},
		{"key2", "revoked", "revoked", "new token"},
		{"no witness", "key1", "key1", ""},
		{"no witness", "key1 token2", "key1", "void"},
	} {
		agent := agentWith(c.restored)
		w := Witness{Mark{Counter: 1, At: noon.Add(5 * time.Hour)}, map[Key]*Intent{}}
		switch c.witnessed {
		case "no witness":
			w.Mark.Counter = 0
		case "absent":
		default:
			w.Intents[KeyOf(Agent, agent)] = OfAgent(agentWith(c.witnessed))
		}
		var said string
		for _, r := range w.Readmit(agent, noon) {
			said += r.Done
		}
		if OfAgent(agent).Spec != OfAgent(agentWith(c.want)).Spec || !strings.Contains(said, c.said) || (said == "") != (c.said == "") {
			t.Errorf("%s witnessed and %s restored: got %+v and %q, want %s and %q", c.witnessed, c.restored, agent.Status, said, c.want, c.said)
		}
	}
}

func TestAnAgentIsReportedAndNeverHeld(t *testing.T) {
	w := Witness{Mark{Counter: 1}, map[Key]*Intent{{Agent, "argocd", "one"}: OfAgent(agentWith("key1")), {Agent, "argocd", "two"}: OfAgent(agentWith("revoked"))}}
	if findings, lost := Compare(w.Intents, nil), w.lostAgents(nil); len(findings) > 0 || len(lost) != 1 || lost[0].Agent != "one" {
		t.Errorf("got the findings %v, and %v as lost", findings, lost)
	}
}
