{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}} # want removed-api 1.22 removed. Use networking.k8s.io/v1.
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1beta1, kind: FlowSchema, metadata: {name: a}} # want removed-api Use flowcontrol.apiserver.k8s.io/v1.
---
{apiVersion: autoscaling/v2beta2, kind: HorizontalPodAutoscaler, metadata: {name: a}} # want removed-api 1.26 removed. Use autoscaling/v2.
---
{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: a}} # want removed-api Pod Security Admission
---
{apiVersion: storage.k8s.io/v1beta1, kind: VolumeAttributesClass, metadata: {name: a}} # want deprecated-api 1.37 removes. Use storage.k8s.io/v1.
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicy, metadata: {name: a}} # want schema only from 1.36
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}}
