package up

import (
	"slices"

	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/notifier"
)

// chooseServices leaves out the notifier unless it is configured. It refuses a wrong setting before anything starts.
func (c Config) chooseServices(all []service.Definition) ([]service.Definition, error) {
	if c.Notify.Given() {
		return all, c.Notify.Validate()
	}
	isNotifier := func(d service.Definition) bool { return d.Name == notifier.Service.Name }
	return slices.DeleteFunc(slices.Clone(all), isNotifier), nil
}
