package takeover

import (
	"cmp"
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/install/images"
	"github.com/pitcrew/pitcrew/services/internal/install/managers"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

var deployments = kube.Namespaced[appsv1.Deployment]("apps", "v1", "Deployment", "deployments")

// checkImages blocks on whatever would give a cluster another version of Garage than it runs.
func (p *plan) checkImages(ctx context.Context) error {
	// A Pitcrew that is installed already has passed the installer's check, perhaps before these clusters existed.
	installed, err := p.flagOf(ctx, p.options.Namespace, "pitcrew", "--garage-image")
	if err != nil {
		return err
	}
	defaultImage := cmp.Or(p.options.GarageImage, installed)
	clusters, err := catalog.Cluster.List(ctx, p.client, "", "")
	if err != nil {
		return err
	}
	for _, live := range clusters {
		if managers.Adopted(live.Object) {
			continue
		}
		cluster, err := p.observeImages(ctx, live.Object)
		if err != nil {
			return err
		}
		problems := cluster.Unsettled()
		if change := cluster.ChangedByDefault(defaultImage); change != "" {
			problems = append(problems, change)
		}
		p.blockers = append(p.blockers, problems...)
		if kept := cluster.OnDefault(); len(kept) > 0 && len(problems) == 0 {
			p.note("GarageCluster %s names no image, and keeps the version of %s", live.Ref(), kept[0].Image())
		}
	}
	return p.noteOperatorsDefault(ctx, defaultImage)
}

func (p *plan) observeImages(ctx context.Context, cluster *v1beta2.GarageCluster) (*images.Cluster, error) {
	observed, err := images.Observe(ctx, p.client, cluster)
	if err != nil {
		return nil, err
	}
	return observed, observed.ObserveRunning(ctx, p.client)
}

// noteOperatorsDefault only informs: what a cluster runs is in its workloads, whatever garage-operator was last told.
func (p *plan) noteOperatorsDefault(ctx context.Context, ours string) error {
	for _, namespace := range p.options.OperatorNamespaces {
		theirs, err := p.flagOf(ctx, namespace, "garage-operator", "--default-garage-image")
		if err != nil {
			return err
		}
		if theirs != "" && theirs != ours {
			p.note("garage-operator's default image is %s. New clusters get Pitcrew's, unless you set the chart's "+
				"garageImage to that", theirs)
		}
	}
	return nil
}

// flagOf returns the value that an application's Deployments in a namespace give to a flag, or "".
func (p *plan) flagOf(ctx context.Context, namespace, application, flag string) (value string, err error) {
	found, err := deployments.List(ctx, p.client, namespace, core.LabelAppName+"="+application)
	for _, live := range found {
		for _, container := range live.Object.Spec.Template.Spec.Containers {
			value = cmp.Or(flagValue(container.Args, flag), value)
		}
	}
	return value, err
}

// flagValue returns the last value of a flag, written with an equals sign or as two arguments.
func flagValue(args []string, flag string) (value string) {
	for i, arg := range args {
		if rest, found := strings.CutPrefix(arg, flag+"="); found {
			value = rest
		} else if arg == flag && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
