// One certificate from cert-manager. In production Let's Encrypt signs it, and elsewhere a private CA.
import { dependsOn, protect, type Context, type Objects } from "moor";
import type { cert_manager_io } from "../types/kubernetes";

type Issuer = cert_manager_io.v1.Issuer;
type Certificate = cert_manager_io.v1.Certificate;

function issuer(name: string, spec: Issuer["spec"]): Issuer {
  return { apiVersion: "cert-manager.io/v1", kind: "Issuer", metadata: { name }, spec };
}

function certificate(name: string, spec: Certificate["spec"]): Certificate {
  return { apiVersion: "cert-manager.io/v1", kind: "Certificate", metadata: { name }, spec };
}

function letsEncrypt(name: string): Objects {
  return issuer(name, {
    acme: {
      server: "https://acme-v02.api.letsencrypt.org/directory",
      privateKeySecretRef: { name: "acme-account" },
      solvers: [{ http01: { ingress: { ingressClassName: "public" } } }],
    },
  });
}

function privateCA(name: string): Objects {
  const bootstrap = issuer("self-signed", { selfSigned: {} });
  const root = certificate("root", {
    isCA: true,
    commonName: "Example private CA",
    secretName: "root-ca",
    issuerRef: { name: "self-signed" },
  });
  // Clients trust this root, so no commit may remove it by accident.
  protect(root);
  return [bootstrap, dependsOn(root, bootstrap), dependsOn(issuer(name, { ca: { secretName: "root-ca" } }), root)];
}

export default function ({ params }: Context): Objects {
  const { environment } = params;
  if (environment !== "development" && environment !== "staging" && environment !== "production") {
    throw new Error('the parameter "environment" must be one of development, staging, production');
  }
  const isProd = environment === "production";

  const signer = isProd ? letsEncrypt("signer") : privateCA("signer");
  const shop = certificate("shop", {
    dnsNames: [isProd ? "shop.example.com" : `shop.${environment}.example.internal`],
    secretName: "shop-tls",
    issuerRef: { name: "signer" },
  });
  return [signer, dependsOn(shop, signer)];
}
