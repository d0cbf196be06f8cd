export { Cookie, CookieJar, getPublicSuffix } from 'tough-cookie';
