// Runs oidc-provider for one client. As it comes, it keeps the address and name for UserInfo.
const [library, port, client_id, client_secret, returnAddress] = process.argv.slice(2);
const { default: Provider } = await import(`${library}/lib/index.js`);

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clientAuthMethods: ["client_secret_post"],
  clients: [
    {
      client_id,
      client_secret,
      redirect_uris: [returnAddress],
      token_endpoint_auth_method: "client_secret_post",
    },
  ],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["given_name", "family_name"] },
  findAccount: (_context, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      email: `${sub}@example.org`,
      email_verified: true,
      given_name: "Noor",
      family_name: "Rahman",
    }),
  }),
});
provider.listen(port, "127.0.0.1", () => console.log("listening"));
